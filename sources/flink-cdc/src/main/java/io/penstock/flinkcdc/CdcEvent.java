package io.penstock.flinkcdc;

import org.apache.flink.annotation.PublicEvolving;

/** What {@link CdcScope#deserializer} makes of a connector's record. Only {@link CdcScope#addTo} can read it. */
@PublicEvolving
public sealed interface CdcEvent permits TableEvent {}
