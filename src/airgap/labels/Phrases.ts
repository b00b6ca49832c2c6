/** Every phrase of every lexicon, in one trie. */
import { bit, type Cue, type Cues } from "./Cue.ts"
import { fold } from "./Folding.ts"
import type { Lexicon } from "./Lexicon.ts"
import * as Words from "./Words.ts"

/** The roots: for phrases that start a word, and for those that end a compound. */
export const WORD = 1
export const COMPOUND = 2

export interface Match {
  readonly end: number
  readonly cues: Cues
  /** The same for the same phrase. */
  readonly phrase: number
}

/** A node and a UTF-16 unit share 32 bits. The lexicons fill a quarter of the slots. */
const SLOT_BITS = 16
const SLOTS = 1 << SLOT_BITS
const FREE = 0
const RESERVED = 1
const HYPHEN = 0x2d
const SPACE = 0x20

const edge = (node: number, unit: number): number => (node << 16) | (unit === HYPHEN ? SPACE : unit)

/**
 * The trie is a hash table of its edges, and a node is the slot of the edge that leads to it. That
 * takes no object for a node, which is what makes it quick to build.
 */
export class Phrases {
  private readonly edges = new Int32Array(SLOTS).fill(RESERVED, 0, COMPOUND + 1)
  private readonly wholes = new Int32Array(SLOTS)
  private readonly stems = new Int32Array(SLOTS)

  constructor(lexicons: ReadonlyArray<Lexicon>) {
    for (const lexicon of lexicons) {
      // `Object.entries` forgets the type of the keys.
      for (const [cue, phrases] of Object.entries(lexicon) as Array<[Cue, string]>) {
        for (const phrase of fold(phrases).split(/,\s*/)) this.add(phrase, bit[cue])
      }
    }
  }

  /** The longest phrase that starts at `start`. */
  match(text: string, start: number, root: number): Match | undefined {
    let longest: Match | undefined
    let node = root
    for (let end = start + 1; end <= text.length; end++) {
      node = this.slotOf(edge(node, text.charCodeAt(end - 1)))
      if (this.edges[node] === FREE) break
      const whole = this.wholes[node] ?? 0
      const cues = (this.stems[node] ?? 0) | (whole !== 0 && !Words.continuesAt(text, end) ? whole : 0)
      if (cues !== 0) longest = { end, cues, phrase: node }
    }
    return longest
  }

  private add(phrase: string, cue: Cues): void {
    const endsCompound = phrase.startsWith("*")
    const isStem = phrase.endsWith("*")
    const end = isStem ? phrase.length - 1 : phrase.length
    let node = endsCompound ? COMPOUND : WORD
    for (let at = endsCompound ? 1 : 0; at < end; at++) {
      const key = edge(node, phrase.charCodeAt(at))
      node = this.slotOf(key)
      this.edges[node] = key
    }
    const ends = isStem || !Words.continuesAt(phrase, end - 1) ? this.stems : this.wholes
    ends[node] = (ends[node] ?? 0) | cue
  }

  /** Where the edge is, or the free slot where it would go. */
  private slotOf(key: number): number {
    let slot = Math.imul(key, 0x9e3779b1) >>> (32 - SLOT_BITS)
    while (this.edges[slot] !== key && this.edges[slot] !== FREE) slot = (slot + 1) & (SLOTS - 1)
    return slot
  }
}
