/** Interfaces that are measured together, once on a small input and once on a large one. */
export interface Group {
  /** What the sizes count. */
  readonly of: string
  readonly sizes: readonly [small: number, large: number]
  /** Whether the large input's size for each second means anything. */
  readonly hasRate: boolean
  readonly measure: (size: number) => AsyncIterable<Timing> | Iterable<Timing>
}

export type Timing = readonly [name: string, seconds: number]
