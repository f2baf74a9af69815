import { h } from "./dom.js";

/**
 * Text that a spreadsheet would run as a formula gets an apostrophe in front. Numbers stay numbers, and an id
 * such as -1001 stays as it is.
 * @param {string | number | bigint | null | undefined} value
 */
function cell(value) {
  if (typeof value !== "string") return String(value ?? "");
  const isFormula = /^([\t\r\n]|\s*[=+\-@＝＋－＠])/.test(value) && !/^-\d+$/.test(value);
  const inert = isFormula ? `'${value}` : value;
  return `"${inert.replaceAll('"', '""')}"`;
}

/** @type {(name: string, type: string, text: string) => void} */
export function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * The byte order mark makes Excel read UTF-8.
 * @type {(name: string, rows: (string | number | bigint | null | undefined)[][]) => void}
 */
export const downloadCsv = (name, rows) => download(name, "text/csv", `\ufeff${rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("")}`);

/** @type {(file: File) => Promise<string>} */
export const base64Of = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split("base64,")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
