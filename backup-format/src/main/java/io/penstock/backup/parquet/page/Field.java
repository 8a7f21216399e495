package io.penstock.backup.parquet.page;

import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.ListType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MapType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;

/** A top-level column: its part of the flattened schema, and where its values are. */
public record Field(List<SchemaElement> elements, List<Leaf> leaves) {
    public static Field required(String name, SchemaElement type) {
        return new Field(
                List.of(named(name, type, FieldRepetitionType.REQUIRED)),
                List.of(new Leaf(List.of(name), type.getType(), 0)));
    }

    public static Field optional(String name, SchemaElement type) {
        return new Field(
                List.of(named(name, type, FieldRepetitionType.OPTIONAL)),
                List.of(new Leaf(List.of(name), type.getType(), 1)));
    }

    public static Field listOfStrings(String name) {
        SchemaElement list =
                group(1).setLogicalType(LogicalType.LIST(new ListType())).setConverted_type(ConvertedType.LIST);
        return repeatedStrings(name, list, "list", List.of("element"));
    }

    public static Field mapOfStrings(String name) {
        SchemaElement map =
                group(1).setLogicalType(LogicalType.MAP(new MapType())).setConverted_type(ConvertedType.MAP);
        return repeatedStrings(name, map, "key_value", List.of("key", "value"));
    }

    public static List<SchemaElement> schemaOf(List<Field> fields) {
        List<SchemaElement> schema = new ArrayList<>();
        schema.add(new SchemaElement("schema").setNum_children(fields.size()));
        fields.forEach(field -> schema.addAll(field.elements()));
        return schema;
    }

    public static List<Leaf> leavesOf(List<Field> fields) {
        return fields.stream().flatMap(field -> field.leaves().stream()).toList();
    }

    public Leaf leaf() {
        return leaves.get(0);
    }

    private static Field repeatedStrings(String name, SchemaElement type, String entry, List<String> members) {
        List<SchemaElement> elements = new ArrayList<>();
        List<Leaf> leaves = new ArrayList<>();
        elements.add(named(name, type, FieldRepetitionType.OPTIONAL));
        elements.add(named(entry, group(members.size()), FieldRepetitionType.REPEATED));
        for (String member : members) {
            elements.add(named(member, ParquetTypes.string(), FieldRepetitionType.REQUIRED));
            leaves.add(new Leaf(List.of(name, entry, member), Type.BYTE_ARRAY, Leaf.ELEMENT_LEVEL));
        }
        return new Field(elements, leaves);
    }

    private static SchemaElement group(int children) {
        return new SchemaElement().setNum_children(children);
    }

    private static SchemaElement named(String name, SchemaElement type, FieldRepetitionType repetition) {
        return type.deepCopy().setName(name).setRepetition_type(repetition);
    }
}
