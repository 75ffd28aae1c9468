//! Writers of the file forms that the tests read, independent of the program's own.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

pub type Grid = Vec<Vec<String>>;

pub fn grid(csv: &str) -> Grid {
    csv.lines().map(|line| line.split(',').map(String::from).collect()).collect()
}

pub fn delimited(grid: &Grid, separator: u8, terminator: csv::Terminator) -> String {
    let mut builder = csv::WriterBuilder::new();
    let mut writer = builder.delimiter(separator).terminator(terminator).from_writer(Vec::new());
    grid.iter().for_each(|row| writer.write_record(row).unwrap());
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

pub fn objects(grid: &Grid) -> Vec<serde_json::Value> {
    grid[1..].iter().map(|row| grid[0].iter().cloned().zip(row.iter().cloned()).collect()).collect()
}

pub fn lines(objects: &[serde_json::Value]) -> String {
    objects.iter().map(|object| format!("{object}\n")).collect()
}

pub fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(order).collect()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn archive(members: &[(String, String)], method: CompressionMethod) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        zip.start_file(name, SimpleFileOptions::default().compression_method(method)).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The least that an xlsx file can be, with every cell as text.
pub fn workbook(sheets: &[(&str, &Grid)]) -> Vec<u8> {
    const KIND: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id: usize, kind: &str, target: &str| {
        format!(r#"<Relationship Id="r{id}" Type="{KIND}/{kind}" Target="{target}"/>"#)
    };
    let cell = |text: &String| {
        let text = text.replace('&', "&amp;").replace('<', "&lt;");
        format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#)
    };
    let (mut members, mut listed, mut links) = (Vec::new(), String::new(), String::new());
    for (k, (name, grid)) in sheets.iter().enumerate() {
        let row =
            |row: &Vec<String>| format!("<row>{}</row>", row.iter().map(cell).collect::<String>());
        let rows: String = grid.iter().map(row).collect();
        let sheet = format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
        members.push((format!("xl/worksheets/{k}.xml"), sheet));
        listed += &format!(r#"<sheet name="{name}" sheetId="{k}" r:id="r{k}"/>"#);
        links += &link(k, "worksheet", &format!("worksheets/{k}.xml"));
    }
    let book = format!(r#"<workbook xmlns:r="{KIND}"><sheets>{listed}</sheets></workbook>"#);
    let related = |links: &str| format!("<Relationships>{links}</Relationships>");
    members.push(("xl/workbook.xml".into(), book));
    members.push(("xl/_rels/workbook.xml.rels".into(), related(&links)));
    members.push(("_rels/.rels".into(), related(&link(0, "officeDocument", "xl/workbook.xml"))));
    archive(&members, CompressionMethod::Deflated)
}
