/** Text for a terminal. */
export * from "../../src/explain/Text.ts"

/** Labels in one column and texts in the next. */
export const labelled = (lines: ReadonlyArray<readonly [string, string]>, indent: string = ""): string => {
  const width = Math.max(...lines.map(([label]) => label.length))
  return lines.map(([label, text]) => `${indent}${label.padEnd(width)}  ${text}`).join("\n")
}
