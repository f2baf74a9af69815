const pageSize = 200;
/** A page is fetched once it is this many elements from view, so that scrolling seldom waits for it. */
const lookAhead = 80;

/** @param {number} index */
const pageAt = (index) => Math.floor(index / pageSize);

/**
 * Fetches the pages of a long list that are in view. One request runs at a time, so a fast scroll
 * skips the pages that it passed.
 * @template T
 * @param {(offset: number, first: number) => Promise<{totalCount: number, nodes: T[]}>} load
 * @param {{loaded: (total: number) => void, failed: (error: unknown) => void}} listener
 */
export function pageCache(load, listener) {
  /** @type {Map<number, {nodes: T[], age: number}>} */
  const pages = new Map();
  let [wanted, total, age, busy, broken] = [[0], 0, 0, false, false];

  async function fetchNext() {
    const page = wanted.find((number) => pages.get(number)?.age !== age);
    if (busy || broken || page === undefined) return;
    busy = true;
    try {
      const asked = age;
      const { totalCount, nodes } = await load(page * pageSize, pageSize);
      pages.set(page, { nodes, age: asked });
      total = totalCount;
      listener.loaded(total);
    } catch (error) {
      broken = true;
      listener.failed(error);
    }
    busy = false;
    fetchNext();
  }

  fetchNext();
  return {
    /** @param {number} index */
    at: (index) => pages.get(pageAt(index))?.nodes[index % pageSize],
    /** @type {(first: number, last: number) => void} */
    want(first, last) {
      const [from, to] = [pageAt(first), pageAt(last)];
      const near = [Math.min(last + lookAhead, total - 1), first - lookAhead].filter((index) => index >= 0).map(pageAt);
      wanted = [...Array.from({ length: to - from + 1 }, (_, i) => from + i), ...near];
      fetchNext();
    },
    /** Fetches afresh. What is in view stays until then, so that nothing flickers. */
    refresh() {
      for (const page of pages.keys()) if (!wanted.includes(page)) pages.delete(page);
      [age, broken] = [age + 1, false];
      fetchNext();
    },
  };
}
