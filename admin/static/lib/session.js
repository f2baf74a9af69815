/** Who is signed in. An identity provider may give more than one role. */
export const viewer = { id: "", roles: /** @type {string[]} */ ([]) };

/** The roles besides admin that may do more than read. The server decides; this only hides controls. */
const grants = {
  changeInventory: ["support", "server"],
  createPlayer: ["server"],
  editProfile: ["server"],
  erasePlayer: [],
  editCatalog: ["designer"],
  runJobs: ["server"],
  explain: [],
};

/** @param {keyof typeof grants} action */
export const may = (action) => ["admin", ...grants[action]].some((role) => viewer.roles.includes(role));
