import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  type ChartData,
  type ChartOptions,
  LinearScale,
  Tooltip,
} from 'chart.js';
import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { go, toView } from '../data/address.js';
import type { Output } from '../data/server.js';
import { counted, printable } from '../words.js';
import { coloursOf, OTHER_COLOUR } from './colours.js';

Chart.register(BarController, BarElement, CategoryScale, LinearScale, Tooltip);

type Causes = Output<'causes'>;

const DAY_MS = 86_400_000;
const DARK = matchMedia('(prefers-color-scheme: dark)');

/** A canvas cannot use the style sheet's variables, so their values are read from it. */
const colour = (name: string): string => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** One series for each cause that has a colour, and one for all the others. */
function seriesOf({ causes, timeline }: Causes, only?: string) {
  const shown = timeline.series.filter(({ cause }) => cause === (only ?? cause));
  const colourOf = coloursOf(causes);
  return [...new Set(shown.map(({ cause }) => colourOf(cause)))].sort().map((name) => {
    const members = shown.filter(({ cause }) => colourOf(cause) === name);
    const own = name === OTHER_COLOUR ? undefined : causes.find(({ cause }) => cause === members[0]?.cause);
    const sumAt = (_: unknown, bar: number): number => members.reduce((sum, { counts }) => sum + (counts[bar] ?? 0), 0);
    return { name, own, counts: Array.from({ length: timeline.bars }, sumAt) };
  });
}

function configure(causes: Causes, only?: string): { data: ChartData<'bar'>; options: ChartOptions<'bar'> } {
  const { start, stepMs, bars } = causes.timeline;
  const weekday = bars * stepMs > DAY_MS ? 'short' : undefined;
  const day = bars * stepMs > 6 * DAY_MS ? 'numeric' : undefined;
  const clock = new Intl.DateTimeFormat(undefined, { weekday, day, hour: 'numeric', minute: '2-digit' });
  const timeOf = (bar: number): string => clock.format(start + bar * stepMs);
  const series = seriesOf(causes, only);
  const ticks = { color: colour('text-soft'), font: { family: colour('sans'), size: 11 } };
  return {
    data: {
      labels: Array.from({ length: bars }, (_, bar) => timeOf(bar)),
      datasets: series.map(({ name, own, counts }) => ({
        label: own ? printable(own.pattern || own.reason).slice(0, 60) : 'Other causes',
        data: counts,
        backgroundColor: colour(name),
        borderRadius: 2,
        categoryPercentage: 0.9,
      })),
    },
    options: {
      animation: false,
      maintainAspectRatio: false,
      scales: {
        x: {
          stacked: true,
          grid: { display: false },
          border: { color: colour('line') },
          ticks: { ...ticks, maxRotation: 0, maxTicksLimit: 8, autoSkipPadding: 16 },
        },
        y: {
          stacked: true,
          grid: { color: colour('line-soft'), drawTicks: false },
          border: { display: false },
          ticks: { ...ticks, precision: 0, maxTicksLimit: 5, padding: 8 },
        },
      },
      plugins: {
        tooltip: {
          mode: 'index',
          intersect: false,
          padding: 10,
          boxPadding: 4,
          filter: ({ raw }) => raw !== 0,
          callbacks: { title: ([item]) => (item ? `${timeOf(item.dataIndex)} to ${timeOf(item.dataIndex + 1)}` : '') },
        },
      },
      onClick: (_, [bar]) => bar && go(toView('dead-letters', { cause: series[bar.datasetIndex]?.own?.cause })),
    },
  };
}

/** Dead letters over time, stacked by cause, or `only` those of one. The list of causes beside it is its legend. */
export function LettersChart({ causes, only }: { readonly causes: Causes; readonly only?: string }): VNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const chart = useRef<Chart<'bar'> | undefined>(undefined);
  useEffect(() => () => chart.current?.destroy(), []);
  useEffect(() => {
    function draw(): void {
      if (chart.current) Object.assign(chart.current, configure(causes, only)).update();
      else if (canvas.current) chart.current = new Chart(canvas.current, { type: 'bar', ...configure(causes, only) });
    }
    draw();
    DARK.addEventListener('change', draw);
    return () => DARK.removeEventListener('change', draw);
  }, [causes, only]);

  return (
    <div class="chart" role="img" aria-label={`${counted(causes.listed, 'dead letter')} over time, by cause`}>
      <canvas ref={canvas} />
    </div>
  );
}
