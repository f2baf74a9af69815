import { query } from "../../lib/api.js";
import { div, fill, h } from "../../lib/dom.js";
import { capitalized, counted } from "../../lib/format.js";
import { address, go } from "../../lib/router.js";
import { openDialog } from "../../ui/dialog.js";
import { checkbox, field, input, reasonInput, select, ticked, wholeNumber } from "../../ui/fields.js";
import { prototypePicker } from "../../ui/prototype.js";
import { reported } from "../../ui/states.js";

/** @typedef {{containers: {id: string}[], currencies: {id: string, name: string}[], playerCount: number}} Settings */
/** @typedef {{body: Node[], start: (key: string) => Promise<{job: {id: string}}>}} JobForm */

/**
 * A box that must be ticked, while it is shown, before a job changes every player.
 * @param {string} label
 */
function confirmation(label) {
  const sure = checkbox();
  sure.required = true;
  return ticked(label, sure);
}

/**
 * The part that the jobs which apply one operation share: to whom, where and why.
 * @type {(settings: Settings, fields: Node[], operation: () => object) => JobForm}
 */
function applyForm({ containers, playerCount }, fields, operation) {
  const container = select(containers.map(({ id }) => [id, capitalized(id)]));
  const ids = h("textarea", { rows: 2, required: true, placeholder: "One id to a line" });
  const everyone = checkbox();
  const question = div("");
  everyone.addEventListener("change", () => {
    ids.disabled = everyone.checked;
    fill(question, everyone.checked && confirmation(`Yes, change all ${counted(playerCount, "player")}`));
  });
  const reason = reasonInput();
  return {
    body: [
      ...fields,
      div("stack tight", field("Players", ids), ticked("Every player", everyone), question),
      div("pair", field("Container", container), field("Reason", reason)),
    ],
    start: (key) => query("mutation ($input: ApplyJobInput!, $key: String) { job: startApplyJob(input: $input, idempotencyKey: $key) { id } }", {
      key,
      input: { operations: [operation()], container: container.value, reason: reason.value, playerIds: everyone.checked ? null : ids.value.split("\n").filter((id) => id.trim()) },
    }),
  };
}

/** @type {Record<string, (settings: Settings) => JobForm>} */
const forms = {
  "Grant an item"(settings) {
    const [item, quantity] = [prototypePicker("Item"), wholeNumber({ value: 1 })];
    return applyForm(settings, [item.element, field("Quantity", quantity, "What does not fit goes to the mailbox.")],
      () => ({ grantItem: { prototypeId: item.value(), quantity: quantity.valueAsNumber, mailOverflow: true } }));
  },
  "Give currency"(settings) {
    const [currency, amount] = [select(settings.currencies.map(({ id, name }) => [id, name]), null, { required: true }), wholeNumber()];
    return applyForm(settings, [div("pair", field("Currency", currency), field("Amount", amount))],
      () => ({ adjustBalance: { currency: currency.value, amount: amount.valueAsNumber } }));
  },
  "Replace an item everywhere"({ playerCount }) {
    const [from, to, reason] = [input({ required: true }), prototypePicker("Replace with"), reasonInput()];
    return {
      body: [
        field("Prototype id to replace", from, "It may have left the catalog."), to.element, field("Reason", reason),
        confirmation(`Change this for every player who holds it, among ${counted(playerCount, "player")}`),
      ],
      start: (key) => query("mutation ($input: ReplaceJobInput!, $key: String) { job: startReplaceJob(input: $input, idempotencyKey: $key) { id } }",
        { key, input: { fromPrototypeId: from.value, toPrototypeId: to.value(), reason: reason.value } }),
    };
  },
  "Find who holds an item"() {
    const item = prototypePicker("Item", { retired: true });
    return { body: [item.element], start: () => query("mutation ($id: ID!) { job: startHoldersJob(input: {prototypeId: $id}) { id } }", { id: item.value() }) };
  },
  "Take a census": () => ({
    body: [h("p", { class: "muted" }, "Counts the currency and items that all players hold. It changes nothing.")],
    start: () => query("mutation { job: startCensusJob { id } }"),
  }),
};

export const startJob = reported(async () => {
  const { catalog, playerCount } = await query("{ playerCount catalog { containers { id } currencies { id name } } }");
  const settings = { ...catalog, playerCount };
  const kind = select(Object.keys(forms).map((name) => [name, name]), null, { onchange() {
    form = forms[kind.value](settings);
    fill(fields, form.body);
  } });
  let form = forms[kind.value](settings);
  const fields = div("stack", form.body);
  openDialog({
    title: "New job", action: "Start job", body: [field("What to do", kind), fields],
    async submit(key) {
      go(address(["jobs", (await form.start(key)).job.id]));
      return "Started the job";
    },
  });
});
