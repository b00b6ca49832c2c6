/** Reduces a path to the category of its extension. */
import type { FileCategory } from "../../schema/Vocabulary.ts"

const extensions: ReadonlyArray<readonly [FileCategory, string]> = [
  ["Document", "pdf doc docx xls xlsx ppt pptx odt ods odp rtf txt md csv tsv epub pages numbers wps"],
  ["Image", "jpg jpeg png gif webp bmp svg heic heif avif tif tiff dng psd"],
  ["Video", "mp4 mkv mov avi webm m4v 3gp wmv flv mpg mpeg"],
  ["Audio", "mp3 m4a aac wav flac ogg opus amr wma"],
  ["Archive", "zip rar 7z tar gz tgz bz2 xz zst apk aab jar deb rpm iso"],
  [
    "Code",
    "c h cc cpp hpp cs go java kt js mjs jsx ts tsx py rb rs php swift sh sql html css json xml yaml yml toml dex so"
  ]
]

const categories: ReadonlyMap<string, FileCategory> = new Map(
  extensions.flatMap(([category, names]) => names.split(" ").map((name) => [name, category] as const))
)

/** `Unknown` without an extension, and `Other` for one that is not listed. */
export const of = (path: string): FileCategory => {
  const nameStart = Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1
  const dot = path.lastIndexOf(".")
  if (dot <= nameStart || dot === path.length - 1) return "Unknown"
  return categories.get(path.slice(dot + 1).toLowerCase()) ?? "Other"
}
