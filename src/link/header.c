/* The header through which C sees a Pascal program. */
#include <ctype.h>
#include <string.h>

#include "link/parts.h"

typedef struct {
    Arena *arena;
    Text types, declarations;
    VEC(const Type *) defined;
} Header;

const char *c_name(Arena *arena, const char *name) {
    static const char keywords[] = " asm auto break case cdecl char const continue default do double else enum extern "
                                   "far fastcall float for goto if inline int long near register restrict return short "
                                   "signed sizeof static struct switch typedef union unsigned void volatile while ";
    return strstr(keywords, arena_format(arena, " %s ", name)) ? arena_format(arena, "%s_", name) : name;
}

static bool is_identifier(const char *name) {
    if (!name || !strcmp(name, "record"))
        return false;
    while (isalnum((unsigned char)*name) || *name == '_')
        name++;
    return !*name;
}

static const char *declare(Header *header, const Type *type, const char *declarator);

static const char *struct_body(Header *header, const Type *type) {
    Text body = {0};
    text_format(header->arena, &body, "struct {\n");
    FOR_EACH (Field, field, type->fields)
        text_format(header->arena, &body, "    %s;\n", declare(header, field.type, c_name(header->arena, field.name)));
    text_format(header->arena, &body, "}");
    return body.items;
}

/* Defines a record or an enumeration the first time that it is met. */
static const char *type_name(Header *header, const Type *type) {
    Arena *arena = header->arena;
    const char *plain = type->size == 2 ? (type->is_signed ? "int" : "unsigned int")
                                        : (type->is_signed ? "signed char" : "unsigned char");
    if (type->kind != TYPE_RECORD && type->kind != TYPE_ENUM)
        return plain;
    if (type->kind == TYPE_RECORD && !is_identifier(type->name))
        return struct_body(header, type);
    const char *name = is_identifier(type->name) ? c_name(arena, type->name) : plain;
    FOR_EACH (const Type *, defined, header->defined)
        if (defined == type)
            return name;
    PUSH(arena, header->defined, type);
    const char *meaning = type->kind == TYPE_RECORD ? struct_body(header, type) : plain;
    if (name != plain)
        text_format(arena, &header->types, "typedef %s %s;\n", meaning, name);
    FOR_EACH (const char *, member, type->members)
        text_format(arena, &header->types, "%s%s", member_at ? ", " : "enum { ", c_name(arena, member));
    text_format(arena, &header->types, type->members.count ? " };\n\n" : "\n");
    return name;
}

static const char *declare(Header *header, const Type *type, const char *declarator) {
    for (; type->kind == TYPE_ARRAY; type = type->element)
        declarator = arena_format(header->arena, "%s[%d]", declarator, type->high - type->low + 1);
    return arena_format(header->arena, "%s %s", type_name(header, type), declarator);
}

static void declare_routine(Header *header, const Routine *routine) {
    Arena *arena = header->arena;
    Text parameters = {0};
    FOR_EACH (Variable *, parameter, routine->parameters) {
        bool is_pointer = parameter->storage == STORAGE_REFERENCE && parameter->type->kind != TYPE_ARRAY;
        const char *declarator = arena_format(arena, "%s%s", is_pointer ? "*" : "", c_name(arena, parameter->name));
        text_format(arena, &parameters, "%s%s%s", parameter_at ? ", " : "", parameter->is_read_only ? "const " : "",
                    declare(header, parameter->type, declarator));
    }
    text_format(arena, &header->declarations, "%s __fastcall__ %s(%s);%s\n",
                routine->result ? type_name(header, routine->result->type) : "void", c_name(arena, routine->name),
                parameters.count ? parameters.items : "void", routine->is_external ? " /* Pascal calls this */" : "");
}

Text link_header(Arena *arena, const Program *program) {
    Header header = {.arena = arena};
    FOR_EACH (Variable *, variable, program->variables)
        if (variable->is_public)
            text_format(arena, &header.declarations, "extern %s;\n",
                        declare(&header, variable->type, c_name(arena, variable->name)));
    FOR_EACH (Routine *, routine, program->routines)
        if (!routine->is_runtime && (routine->is_public || routine->is_external))
            declare_routine(&header, routine);
    Text text = {0};
    if (header.declarations.count)
        text_format(arena, &text,
                    "/* Made by nespc from the Pascal program. Arrays start at 0 here. */\n"
                    "#ifndef NESPC_H\n#define NESPC_H\n\n%s%s\n#endif\n",
                    header.types.count ? header.types.items : "", header.declarations.items);
    return text;
}
