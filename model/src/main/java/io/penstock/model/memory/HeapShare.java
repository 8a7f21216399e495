package io.penstock.model.memory;

public enum HeapShare {
    KEY_PAGES;
    public long bytes() { return Runtime.getRuntime().maxMemory() / 16; }
}
