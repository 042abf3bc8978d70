import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";

/** The real OpenTelemetry SDK. `spans(name?)` gives the finished spans, in the order that they ended. */
export function tracing() {
  const exporter = new InMemorySpanExporter();
  const provider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
  const spans = (name) => exporter.getFinishedSpans().filter((span) => !name || span.name === name);
  return { provider, tracer: provider.getTracer("test"), spans };
}
