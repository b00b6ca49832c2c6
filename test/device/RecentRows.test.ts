import { expect, it } from "vitest"
import { seeded } from "../../bench/Person.ts"
import { capacity, digest, RecentRows } from "../../src/device/RecentRows.ts"

it.each([
  ["digests", (id) => digest(`row-${id}`)],
  ["digests that end alike", (id) => id * 2 ** 32]
])("knows exactly its last rows, as %s, also when it is restored on the way", (_, digestOf) => {
  const [random, last] = [seeded(1), []]
  let rows = new RecentRows()
  for (let turn = 0; turn < 6000; turn++) {
    const row = digestOf(Math.floor(random() * 2 * capacity))
    const isNew = !last.includes(row)
    expect(rows.admit(row)).toBe(isNew)
    if (isNew && last.push(row) > capacity) last.shift()
    if (turn % 700 === 0) rows = new RecentRows(rows.digests())
  }
  expect(rows.digests()).toEqual(last)
})
