export interface Bar {
  id: string;
  label: string;
  /** Stacked from the bottom, one for each series. */
  values: number[];
}

const [LEFT, TOP, WIDTH, HEIGHT] = [52, 10, 420, 110];

export function BarChart({
  title,
  series,
  bars,
  format,
}: {
  title: string;
  series: string[];
  bars: Bar[];
  format(value: number): string;
}) {
  const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
  const peak = Math.max(2, ...bars.map(({ values }) => sum(values)));
  const unit = 2 * 10 ** Math.floor(Math.log10(peak / 2));
  const top = Math.ceil(peak / unit) * unit;
  const y = (value: number) => TOP + HEIGHT * (1 - value / top);
  const step = WIDTH / Math.max(bars.length, 12);
  return (
    <figure className="card">
      <figcaption className="row">
        <h2 className="grow">{title}</h2>
        {series.map((name, at) => (
          <span key={name} className={`legend series-${at}`}>
            {name}
          </span>
        ))}
      </figcaption>
      <svg viewBox="0 0 480 130" role="img" aria-label={`${title}, oldest first`}>
        {[0, top / 2, top].map((tick) => (
          <g key={tick}>
            <line x1={LEFT} x2={LEFT + WIDTH} y1={y(tick)} y2={y(tick)} />
            <text x={LEFT - 8} y={y(tick) + 4}>
              {format(tick)}
            </text>
          </g>
        ))}
        {bars.map(({ id, label, values }, column) => (
          <g key={id}>
            <title>{`${label}: ${format(sum(values))}`}</title>
            {values.map((value, at) => (
              <rect
                key={series[at]}
                className={`series-${at}`}
                x={LEFT + step * (column + 0.15)}
                y={y(sum(values.slice(0, at + 1)))}
                width={step * 0.7}
                height={(HEIGHT * value) / top}
                rx={1.5}
              />
            ))}
          </g>
        ))}
      </svg>
    </figure>
  );
}
