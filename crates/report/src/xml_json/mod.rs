//! The structured formats: XML (5), and XML2 and JSON (13 to 16), which share one schema.

mod common;
pub mod serializer;
pub mod xml;
pub mod xml2;
