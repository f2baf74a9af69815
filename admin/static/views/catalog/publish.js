import { query } from "../../lib/api.js";
import { div, h } from "../../lib/dom.js";
import { counted } from "../../lib/format.js";
import { address, go, redraw } from "../../lib/router.js";
import { openDialog } from "../../ui/dialog.js";
import { fileChooser } from "../../ui/fields.js";
import { preview } from "../../ui/preview.js";
import { cautions, differenceFields, differenceView } from "./difference.js";
import { noteField } from "./edit.js";

/** @typedef {{file: string, prototypeCount: number, notes: string[], columns: string[]}} FileReading */

/** @param {FileReading} reading */
const readingView = ({ file, prototypeCount, notes, columns }) => div("reading",
  h("strong", {}, `${file}: ${counted(prototypeCount, "prototype")}`),
  notes.map((note) => div("muted", note)),
  columns.length > 0 && div("muted", columns.join(" · ")));

/** @param {{difference: import("./difference.js").Difference, files: FileReading[], notes: string[], warnings: string[]}} publication */
const previewOf = ({ difference, files, notes, warnings }) =>
  [cautions(warnings), files.map(readingView), notes.map((note) => div("", note)), differenceView(difference)].flat();

/**
 * Shows what a publication would change, and publishes only over the revision that it was compared with.
 * @param {{title: string, action: string, intro: Node, danger?: boolean}} words
 * @param {string} mutation
 * @param {() => Promise<object | null>} source Null until there is something to publish.
 * @returns {() => void} Previews again.
 */
function previewed({ intro, ...words }, mutation, source) {
  const note = noteField();
  const dryRun = preview("catalog", async () => {
    const variables = await source();
    if (!variables) return { content: h("small", {}, "You will see what changes before anything is published.") };
    const { publication } = await query(mutation, { ...variables, dryRun: true });
    return { plan: { ...variables, ifRevision: publication.revision }, content: previewOf(publication) };
  }, (error) => h("pre", {}, error.message));
  openDialog({
    ...words, body: [intro, dryRun.element, note.element],
    async submit() {
      const { publication } = await dryRun.confirm((plan) => query(mutation, { ...plan, note: note.value() }));
      go(address(["catalog", "versions"]));
      return `Revision ${publication.revision} is in force`;
    },
  });
  return dryRun.reload;
}

const result = `{ revision notes warnings files { file prototypeCount notes columns } difference { ${differenceFields} } }`;

export function upload() {
  const hint = "CSV, Excel, JSON or YAML. Tables replace every prototype, and a catalog.yaml with settings replaces those. The rest stays.";
  const chooser = fileChooser("Files", hint, () => again());
  const again = previewed({ title: "Upload a catalog", action: "Publish", intro: chooser.element },
    `mutation ($files: [CatalogFileInput!]!, $note: String, $ifRevision: Int, $dryRun: Boolean) {
      publication: publishCatalog(files: $files, note: $note, ifRevision: $ifRevision, dryRun: $dryRun) ${result}
    }`,
    async () => {
      const files = await chooser.files();
      return files.length ? { files } : null;
    });
}

/** @param {number} revision */
export function rollBack(revision) {
  const intro = h("p", {}, "It is published again as a new revision, so nothing is lost.");
  previewed({ title: `Roll back to revision ${revision}?`, action: "Roll back", intro, danger: true },
    `mutation ($revision: Int!, $note: String, $ifRevision: Int, $dryRun: Boolean) {
      publication: rollbackCatalog(revision: $revision, note: $note, ifRevision: $ifRevision, dryRun: $dryRun) ${result}
    }`, async () => ({ revision }));
}

export function reloadFiles() {
  openDialog({
    title: "Reload the catalog's files?", action: "Reload",
    body: [h("p", {}, "This server reads its files as they are now, and puts them in force. Versions then shows what changed.")],
    async submit() {
      const { reloadCatalog } = await query("mutation { reloadCatalog { revision } }");
      redraw();
      return `Revision ${reloadCatalog.revision} is in force`;
    },
  });
}
