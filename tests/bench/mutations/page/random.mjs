/** Draws lots, the same for the same seed. */
export function seeded(...seed) {
  let state = [...seed.join()].reduce((hash, letter) => Math.imul(hash ^ letter.charCodeAt(0), 16777619), 2166136261);

  function below(limit) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    const mixed = Math.imul(state ^ (state >>> 15), 2246822507) >>> 0;
    return Math.floor((mixed / 2 ** 32) * limit);
  }

  return {
    below,
    pick: (items) => items[below(items.length)],
    token: () => `x${below(36 ** 5).toString(36)}`,
    shuffled(items) {
      const rest = [...items];
      return items.map(() => rest.splice(below(rest.length), 1)[0]);
    },
  };
}
