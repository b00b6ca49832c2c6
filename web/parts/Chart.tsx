/** uPlot in the page's theme, as wide as its place. */
import type { VNode } from "preact"
import { useLayoutEffect, useRef } from "preact/hooks"
import uPlot from "uplot"

export const color = (name: string): string => getComputedStyle(document.body).getPropertyValue(`--${name}`)

export const axis = (more: uPlot.Axis): uPlot.Axis => ({
  stroke: color("muted"),
  font: `12px ${getComputedStyle(document.body).fontFamily}`,
  grid: { stroke: color("line"), width: 1 },
  ticks: { show: false },
  ...more
})

interface Props {
  readonly label: string
  readonly height: number
  /** It is drawn again when this changes. */
  readonly of: unknown
  readonly plot: () => readonly [Omit<uPlot.Options, "width" | "height">, uPlot.AlignedData]
}

export const Chart = ({ height, label, of, plot }: Props): VNode => {
  const place = useRef<HTMLDivElement>(null)
  useLayoutEffect(() => {
    const element = place.current
    if (element === null) return undefined
    const draw = (): uPlot => {
      const [options, data] = plot()
      return new uPlot(
        { ms: 1, legend: { show: false }, ...options, width: element.clientWidth, height },
        data,
        element
      )
    }
    let chart = draw()
    const sizes = new ResizeObserver(() => chart.setSize({ width: element.clientWidth, height }))
    const theme = matchMedia("(prefers-color-scheme: dark)")
    const redraw = (): void => {
      chart.destroy()
      chart = draw()
    }
    sizes.observe(element)
    theme.addEventListener("change", redraw)
    return () => {
      theme.removeEventListener("change", redraw)
      sizes.disconnect()
      chart.destroy()
    }
  }, [of, height])
  return <div class="chart" ref={place} role="img" aria-label={label} />
}

export const Legend = ({ keys }: { readonly keys: ReadonlyArray<readonly [text: string, look: string]> }): VNode => (
  <ul class="legend">
    {keys.map(([text, look]) => (
      <li>
        <i class={look} /> {text}
      </li>
    ))}
  </ul>
)
