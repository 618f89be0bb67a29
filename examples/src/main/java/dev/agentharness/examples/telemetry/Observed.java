package dev.agentharness.examples.telemetry;

import io.opentelemetry.exporter.otlp.http.trace.OtlpHttpSpanExporter;
import io.opentelemetry.exporter.prometheus.PrometheusHttpServer;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.BatchSpanProcessor;
import java.net.URI;

/** Sets up the OpenTelemetry SDK. Give the result to {@code HarnessRuntime.builder().telemetry(...)}. */
public final class Observed {
    private Observed() {}

    /**
     * Closing the result sends the spans that are left.
     *
     * @param collector where OTLP over HTTP is taken, such as {@code http://localhost:4318/v1/traces}
     * @param metricsPort the port on loopback at which {@code /metrics} is served
     */
    public static OpenTelemetrySdk sdk(URI collector, int metricsPort) {
        return OpenTelemetrySdk.builder()
                .setTracerProvider(SdkTracerProvider.builder()
                        .addSpanProcessor(BatchSpanProcessor.builder(OtlpHttpSpanExporter.builder()
                                        .setEndpoint(collector.toString())
                                        .build())
                                .build())
                        .build())
                .setMeterProvider(SdkMeterProvider.builder()
                        .registerMetricReader(PrometheusHttpServer.builder()
                                .setHost("127.0.0.1")
                                .setPort(metricsPort)
                                .build())
                        .build())
                .build();
    }
}
