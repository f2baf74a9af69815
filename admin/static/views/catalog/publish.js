import { query } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { base64Of } from "../../lib/files.js";
import { address, go } from "../../lib/router.js";
import { openDialog } from "../../ui/dialog.js";
import { field } from "../../ui/fields.js";
import { preview } from "../../ui/preview.js";
import { differenceFields, differenceView } from "./difference.js";
import { noteField } from "./edit.js";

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
    return { plan: { ...variables, ifRevision: publication.revision }, content: differenceView(publication.difference) };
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

const result = `{ revision difference { ${differenceFields} } }`;

export function upload() {
  const chooser = h("input", { type: "file", multiple: true, required: true, onchange: () => again() });
  const intro = field("Files", chooser, "CSV, Excel, JSON or YAML. They replace every prototype; settings stay unless a file holds some.");
  const again = previewed({ title: "Upload a catalog", action: "Publish", intro },
    `mutation ($files: [CatalogFileInput!]!, $note: String, $ifRevision: Int, $dryRun: Boolean) {
      publication: publishCatalog(files: $files, note: $note, ifRevision: $ifRevision, dryRun: $dryRun) ${result}
    }`,
    async () => {
      const files = await Promise.all([...(chooser.files ?? [])].map(async (file) => ({ name: file.name, base64: await base64Of(file) })));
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
