/** Who is signed in. */
export const viewer = { id: "", role: "" };

/** The roles besides admin that may do what not all staff may. The server decides; this only hides controls. */
const grants = {
  createPlayer: ["server"],
  editProfile: ["server"],
  erasePlayer: [],
  editCatalog: [],
  runJobs: ["server"],
  explain: [],
};

/** @param {keyof typeof grants} action */
export const may = (action) => ["admin", ...grants[action]].includes(viewer.role);
