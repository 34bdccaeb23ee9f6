//! The report as JUnit XML: a suite per backend and a test per op.

use std::io;

use quick_xml::{
    Writer,
    events::{BytesDecl, BytesText, Event},
};

use super::{OpResult, Report, Status, printable};

/// The child element that says why a test did not pass.
struct Remark {
    tag: &'static str,
    message: String,
    text: String,
}

impl Report {
    /// The report as JUnit XML. An op fails on new findings, and is skipped on known ones.
    pub fn to_junit(&self) -> String {
        let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
        xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))
            .and_then(|()| {
                let root = xml.create_element("testsuites").with_attribute(("name", "xpcheck"));
                root.write_inner_content(|xml| {
                    self.backends
                        .iter()
                        .try_for_each(|backend| self.write_suite(xml, &backend.name))
                })
            })
            .expect("writing to memory cannot fail");
        String::from_utf8_lossy(&xml.into_inner()).into_owned() + "\n"
    }

    fn write_suite(&self, xml: &mut Writer<Vec<u8>>, backend: &str) -> io::Result<()> {
        let rows = self.ops.iter().filter(|row| row.backend == backend);
        let tests: Vec<_> = rows.map(|row| (printable(&row.op), self.remark(row))).collect();
        let count = |tag| {
            let remarks = tests.iter().filter_map(|(_, remark)| remark.as_ref());
            remarks.filter(|remark| remark.tag == tag).count().to_string()
        };
        let backend = printable(backend);
        let suite = xml.create_element("testsuite").with_attributes([
            ("name", &*backend),
            ("tests", &*tests.len().to_string()),
            ("failures", &*count("failure")),
            ("errors", &*count("error")),
            ("skipped", &*count("skipped")),
        ]);
        suite.write_inner_content(|xml| {
            for (op, remark) in &tests {
                let test = xml.create_element("testcase");
                let test = test.with_attributes([("classname", &*backend), ("name", op)]);
                match remark {
                    None => test.write_empty()?,
                    Some(Remark { tag, message, text }) => test.write_inner_content(|xml| {
                        xml.create_element(*tag)
                            .with_attribute(("message", &*printable(message)))
                            .write_text_content(BytesText::new(&printable(text)))?;
                        Ok(())
                    })?,
                };
            }
            Ok(())
        })?;
        Ok(())
    }

    fn remark(&self, row: &OpResult) -> Option<Remark> {
        let (known, new): (Vec<_>, Vec<_>) = self.findings_of(row).partition(|found| found.known);
        let (tag, message, findings) = if let Some(first) = new.first() {
            ("failure", first.message.clone(), new)
        } else if let Some(error) = &row.error {
            ("error", error.clone(), known)
        } else if let Some(first) = known.first() {
            ("skipped", format!("known: {}", first.id), known)
        } else if row.status == Status::Unsupported {
            ("skipped", row.reason.clone().unwrap_or_default(), known)
        } else {
            return None;
        };
        Some(Remark {
            tag,
            message,
            text: findings.iter().map(|found| format!("{found}\n")).collect(),
        })
    }
}
