import { zipSync } from 'fflate';

const OOXML = 'http://schemas.openxmlformats.org';
const RELATION = `${OOXML}/officeDocument/2006/relationships`;
const ODF = 'urn:oasis:names:tc:opendocument:xmlns';

export const zipOf = (parts) =>
  Buffer.from(
    zipSync(
      Object.fromEntries(
        Object.entries(parts).map(([name, text]) => [
          name,
          [Buffer.from(text), { level: name === 'mimetype' ? 0 : 1 }],
        ]),
      ),
    ),
  );

const relations = (...targets) =>
  `<Relationships xmlns="${OOXML}/package/2006/relationships">${targets
    .map(
      ([type, target], n) =>
        `<Relationship Id="r${n}" Type="${RELATION}/${type}" Target="${target}"${type === 'hyperlink' ? ' TargetMode="External"' : ''}/>`,
    )
    .join('')}</Relationships>`;

const officeFile = (main, type, parts) =>
  zipOf({
    '[Content_Types].xml': `<Types xmlns="${OOXML}/package/2006/content-types"><Override PartName="/${main}" ContentType="application/vnd.openxmlformats-officedocument.${type}.main+xml"/></Types>`,
    '_rels/.rels': relations(['officeDocument', main]),
    ...parts,
  });

/** The body may use the style `H1`, and the links as `r1`, `r2` and so on. */
export function docxOf(body, links = [], more = {}) {
  const spaces = `xmlns:w="${OOXML}/wordprocessingml/2006/main" xmlns:r="${RELATION}"`;
  return officeFile('word/document.xml', 'wordprocessingml.document', {
    'word/document.xml': `<w:document ${spaces}><w:body>${body}</w:body></w:document>`,
    'word/styles.xml': `<w:styles ${spaces}><w:style w:type="paragraph" w:styleId="H1"><w:name w:val="heading 1"/></w:style></w:styles>`,
    'word/_rels/document.xml.rels': relations(['styles', 'styles.xml'], ...links.map((url) => ['hyperlink', url])),
    ...more,
  });
}

export function xlsxOf(sheets) {
  const spaces = `xmlns="${OOXML}/spreadsheetml/2006/main" xmlns:r="${RELATION}"`;
  const cell = (value, place) =>
    typeof value === 'number'
      ? `<c r="${place}"><v>${value}</v></c>`
      : `<c r="${place}" t="inlineStr"><is><t>${value}</t></is></c>`;
  const row = (cells, y) =>
    `<row r="${y + 1}">${cells.map((value, x) => cell(value, 'ABCD'[x] + (y + 1))).join('')}</row>`;
  const names = Object.keys(sheets);
  return officeFile('xl/workbook.xml', 'spreadsheetml.sheet', {
    'xl/workbook.xml': `<workbook ${spaces}><sheets>${names.map((name, n) => `<sheet name="${name}" sheetId="${n + 1}" r:id="r${n}"/>`).join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relations(...names.map((name) => ['worksheet', `${name}.xml`])),
    ...Object.fromEntries(
      names.map((name) => [
        `xl/${name}.xml`,
        `<worksheet ${spaces}><sheetData>${sheets[name].map(row).join('')}</sheetData></worksheet>`,
      ]),
    ),
  });
}

export function pptxOf(title, runs) {
  const spaces = `xmlns:p="${OOXML}/presentationml/2006/main" xmlns:a="${OOXML}/drawingml/2006/main" xmlns:r="${RELATION}"`;
  const shape = (type, text) =>
    `<p:sp><p:nvSpPr><p:nvPr><p:ph type="${type}"/></p:nvPr></p:nvSpPr><p:txBody><a:p>${text}</a:p></p:txBody></p:sp>`;
  return officeFile('ppt/presentation.xml', 'presentationml.presentation', {
    'ppt/presentation.xml': `<p:presentation ${spaces}><p:sldIdLst><p:sldId id="256" r:id="r0"/></p:sldIdLst></p:presentation>`,
    'ppt/_rels/presentation.xml.rels': relations(['slide', 'slide.xml']),
    'ppt/slide.xml': `<p:sld ${spaces}><p:cSld><p:spTree>${shape('title', `<a:r><a:t>${title}</a:t></a:r>`)}${shape('body', runs)}</p:spTree></p:cSld></p:sld>`,
  });
}

/** The body may use the style `Up`. */
export function odtOf(body) {
  const spaces = ['office', 'text', 'style'].map((name) => `xmlns:${name}="${ODF}:${name}:1.0"`).join(' ');
  const style =
    '<style:style style:name="Up" style:family="text"><style:text-properties style:text-position="33% 58%"/></style:style>';
  return zipOf({
    mimetype: 'application/vnd.oasis.opendocument.text',
    'content.xml': `<office:document-content ${spaces}><office:automatic-styles>${style}</office:automatic-styles><office:body><office:text>${body}</office:text></office:body></office:document-content>`,
  });
}

export const epubOf = (title, body) =>
  zipOf({
    mimetype: 'application/epub+zip',
    'META-INF/container.xml': `<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>`,
    'book.opf': `<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/"><metadata><dc:title>${title}</dc:title><dc:creator>Ada</dc:creator></metadata><manifest><item id="c" href="c.xhtml" media-type="application/xhtml+xml"/></manifest><spine><itemref idref="c"/></spine></package>`,
    'c.xhtml': `<html xmlns="http://www.w3.org/1999/xhtml"><body>${body}</body></html>`,
  });
