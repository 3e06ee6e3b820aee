const FONTS = [
  '/Body <</Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding>>',
  '/Bold <</Type /Font /Subtype /Type1 /BaseFont /Helvetica-Bold>>',
  '/Chart <</Type /Font /Subtype /Type1 /BaseFont /Times-Roman>>',
  // Its letters are equally wide, but for one that is never drawn, and it does not call itself fixed.
  `/Typed <</Type /Font /Subtype /Type1 /BaseFont /Typed /FirstChar 32 /LastChar 127 /Widths [${'525 '.repeat(95)}900]
    /FontDescriptor <</Type /FontDescriptor /FontName /Typed /Flags 32>>>>`,
  '/Mono <</Type /Font /Subtype /Type1 /BaseFont /Courier>>',
  `/Kanji <</Type /Font /Subtype /Type0 /BaseFont /Ryumin /Encoding /90ms-RKSJ-H /DescendantFonts [<</Type /Font
    /Subtype /CIDFontType0 /BaseFont /Ryumin /CIDSystemInfo <</Registry (Adobe) /Ordering (Japan1) /Supplement 2>>>>]>>`,
].join(' ');

/** The steps that draw some text on a page, `y` points above its foot. */
export const drawn = (text, y, { x = 72, size = 10, font = 'Body' } = {}) =>
  `BT /${font} ${size} Tf ${x} ${y} Td (${text.replace(/[()\\]/g, '\\$&')}) Tj ET\n`;

export const PICTURE = 'q 500 0 0 700 50 50 cm BI /W 2 /H 2 /BPC 8 /CS /G ID abcd EI Q\n';

/** A PDF file. Each page is its drawing steps, or `{ steps, links }` with a rectangle for each address. */
export function pdfOf(pages, { title, isEncrypted } = {}) {
  const kids = pages.map((_, index) => `${4 + 2 * index} 0 R`).join(' ');
  const objects = [
    '<</Type /Catalog /Pages 2 0 R>>',
    `<</Type /Pages /Kids [${kids}] /Count ${pages.length} /MediaBox [0 0 612 792] /Resources <</Font <<${FONTS}>>>>>>`,
    title ? `<</Title (${title})>>` : '<<>>',
    ...pages.flatMap((page, index) => {
      const { steps = page, links = {} } = page;
      const areas = Object.entries(links).map(
        ([url, rect]) => `<</Type /Annot /Subtype /Link /Rect [${rect.join(' ')}] /A <</S /URI /URI (${url})>>>>`,
      );
      return [
        `<</Type /Page /Parent 2 0 R /Contents ${5 + 2 * index} 0 R /Annots [${areas.join(' ')}]>>`,
        `<</Length ${steps.length}>>\nstream\n${steps}\nendstream`,
      ];
    }),
  ];
  let file = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const key = `<${'ab'.repeat(32)}>`;
  const lock = isEncrypted
    ? `/ID [${key} ${key}] /Encrypt <</Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key}>>`
    : '';
  const trailer = `trailer\n<</Size ${objects.length + 1} /Root 1 0 R /Info 3 0 R ${lock}>>`;
  return Buffer.from(`${file}${table}${trailer}\nstartxref\n${file.length}\n%%EOF\n`, 'latin1');
}
