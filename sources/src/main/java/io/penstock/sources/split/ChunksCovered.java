package io.penstock.sources.split;

import java.util.List;
import org.apache.flink.api.connector.source.SourceEvent;

/** A reader's word that a completed checkpoint covers these chunks. The enumerator sends it back as a receipt. */
public record ChunksCovered(List<Split.EmittedChunk> chunks) implements SourceEvent {}
