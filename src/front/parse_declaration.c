/* Types, declarations, routines and whole files. */
#include <string.h>

#include "front/parser.h"

static Declaration *add_declaration(Parser *p, DeclarationList *list, DeclarationKind kind, const Node *name) {
    Declaration *declaration = NEW(p->arena, Declaration);
    declaration->kind = kind;
    declaration->name = name->name;
    declaration->span = name->span;
    if (name->name)
        PUSH(p->arena, *list, declaration);
    return declaration;
}

static void parse_attribute_arguments(Parser *p, Attribute *attribute) {
    do {
        int start = p->token.span.offset;
        accept(p, TOKEN_MINUS);
        advance(p);
        const char *argument = span_text(p->arena, (Span){p->lexer.source, start, p->previous_end - start});
        PUSH(p->arena, attribute->arguments, argument);
    } while (accept(p, TOKEN_COMMA));
    expect(p, TOKEN_CLOSE, ")");
}

static Attributes parse_attributes(Parser *p) {
    Attributes attributes = {0};
    while (p->lexer.source->is_runtime && accept(p, TOKEN_OPEN_BRACKET)) {
        do {
            Attribute attribute = {.name = p->token.name ? p->token.name->text : ""};
            expect_name(p, "an attribute");
            if (accept(p, TOKEN_OPEN))
                parse_attribute_arguments(p, &attribute);
            PUSH(p->arena, attributes, attribute);
        } while (accept(p, TOKEN_COMMA));
        expect(p, TOKEN_CLOSE_BRACKET, "]");
    }
    return attributes;
}

/* ---- Types. The members of an enumeration join `scope`. ---- */

static Node *parse_type(Parser *p, DeclarationList *scope);

static Node *parse_enumeration(Parser *p, DeclarationList *scope) {
    Node *node = take_node(p, NODE_ENUMERATION);
    do {
        Node *name = expect_name(p, "a member's name");
        Declaration *member = add_declaration(p, scope, DECLARE_MEMBER, name);
        member->type = node;
        member->ordinal = node->list.count;
        PUSH(p->arena, node->list, name);
    } while (accept(p, TOKEN_COMMA));
    if (at(p, TOKEN_EQUAL))
        syntax_error(p, "members are numbered from 0, in order", "declare constants for other values");
    expect(p, TOKEN_CLOSE, ")");
    return node;
}

/* `array[A, B] of T` is `array[A] of array[B] of T`. */
static Node *parse_dimensions(Parser *p, DeclarationList *scope) {
    Node *node = start_node(p, NODE_ARRAY);
    node->left = parse_range(p);
    if (!accept(p, TOKEN_COMMA)) {
        expect(p, TOKEN_CLOSE_BRACKET, "]");
        expect_word(p, WORD_OF);
        node->right = parse_type(p, scope);
    } else if (descend(p, ELSE_IFS_PER_LEVEL)) {
        node->right = parse_dimensions(p, scope);
        p->depth -= ELSE_IFS_PER_LEVEL;
    }
    return node;
}

/* A reserved word that is being declared, by mistake, as in `Type: byte`. */
static bool at_misused_word(const Parser *p) {
    if (!is_reserved(p->token.word))
        return false;
    TokenKind next = peek(p).kind;
    return next == TOKEN_COLON || next == TOKEN_COMMA || (next == TOKEN_EQUAL && p->token.word != WORD_END);
}

/* Also while lost. */
static bool at_section(const Parser *p) {
    Word word = p->token.word;
    return (word == WORD_TYPE || word == WORD_CONST || word == WORD_VAR || word == WORD_PROCEDURE ||
            word == WORD_FUNCTION || word == WORD_BEGIN) &&
           !at_misused_word(p);
}

static Node *parse_record(Parser *p, DeclarationList *scope) {
    Node *node = take_node(p, NODE_RECORD);
    while (at_name(p) || (!p->is_lost && at_misused_word(p))) {
        int first = node->list.count;
        do {
            Node *field = expect_name(p, "a field's name");
            field->kind = NODE_FIELD;
            PUSH(p->arena, node->list, field);
        } while (accept(p, TOKEN_COMMA));
        expect(p, TOKEN_COLON, ":");
        Node *type = parse_type(p, scope);
        for (int i = first; i < node->list.count; i++)
            node->list.items[i]->left = type;
        if (!at_word(p, WORD_END))
            expect_semicolon(p);
    }
    if (!accept_word(p, WORD_END)) {
        expected(p, "a field or 'end'", "write fields like 'X, Y: byte;' and close the record with 'end'");
        while ((p->token.word != WORD_END || at_misused_word(p)) && !at_section(p) &&
               p->token.kind != TOKEN_END_OF_FILE)
            skip_token(p);
    }
    return node;
}

static Node *choose_type(Parser *p, DeclarationList *scope) {
    if (at_word(p, WORD_PACKED) && (peek(p).word == WORD_ARRAY || peek(p).word == WORD_RECORD))
        advance(p);
    if (at(p, TOKEN_OPEN))
        return parse_enumeration(p, scope);
    if (at_word(p, WORD_RECORD))
        return parse_record(p, scope);
    if (accept_word(p, WORD_ARRAY)) {
        if (!accept(p, TOKEN_OPEN_BRACKET))
            expected(p, "'['", "give the array its bounds, as in 'array[0..7] of byte'");
        return parse_dimensions(p, scope);
    }
    if (!at_name(p)) {
        expected(p, "a type", "write byte, shortint, word, integer, boolean or a declared type; a range is no type");
        return start_node(p, NODE_ERROR);
    }
    Node *name = take_node(p, NODE_NAME);
    if (at(p, TOKEN_OPEN_BRACKET) && !p->token.starts_line)
        syntax_error(p, "a type's name takes no size", "write a plain 'string', or 'array[0..7] of byte'");
    if (!at(p, TOKEN_DOT))
        return name;
    Node *dot = take_operator(p, NODE_DOT, name);
    dot->span = p->token.span;
    dot->name = expect_name(p, "a type")->name;
    return dot;
}

static Node *parse_type(Parser *p, DeclarationList *scope) {
    if (!descend(p, ELSE_IFS_PER_LEVEL))
        return start_node(p, NODE_ERROR);
    Node *node = choose_type(p, scope);
    p->depth -= ELSE_IFS_PER_LEVEL;
    return end_node(p, node);
}

/* ---- Sections ---- */

/* Takes `word;`. */
static bool accept_modifier(Parser *p, Word word) {
    if (!at_word(p, word) || peek(p).kind != TOKEN_SEMICOLON)
        return false;
    advance(p);
    advance(p);
    return true;
}

static void parse_type_declaration(Parser *p, DeclarationList *list) {
    Declaration *declaration = add_declaration(p, list, DECLARE_TYPE, expect_name(p, "a type's name"));
    expect(p, TOKEN_EQUAL, "=");
    Node *type = declaration->type = parse_type(p, list);
    if (type->kind == NODE_ARRAY || type->kind == NODE_RECORD || type->kind == NODE_ENUMERATION) {
        type->is_named = true;
        type->span = declaration->span;
    }
    expect_semicolon(p);
}

static void parse_constant(Parser *p, DeclarationList *list, const Attributes *attributes) {
    Declaration *declaration = add_declaration(p, list, DECLARE_CONSTANT, expect_name(p, "a constant's name"));
    if (accept(p, TOKEN_COLON))
        declaration->type = parse_type(p, list);
    if (!declaration->type || !find_attribute(attributes, "supplied")) {
        if (!accept(p, TOKEN_EQUAL))
            expected(p, "'='", "declare a constant like 'Speed = 2;' or 'Speed: byte = 2;'");
        declaration->value = parse_initial_value(p);
    }
    expect_semicolon(p);
}

/* `A, B, C`, each added to `list`. */
static DeclarationList parse_names(Parser *p, DeclarationList *list, DeclarationKind kind, const char *what) {
    int first = list->count;
    do
        add_declaration(p, list, kind, expect_name(p, what));
    while (accept(p, TOKEN_COMMA));
    if (!accept(p, TOKEN_COLON))
        expected(p, "':' and a type", "write the type after the name, as in 'Score: word'");
    return (DeclarationList){list->count > first ? list->items + first : NULL, list->count - first, 0};
}

static void parse_variables(Parser *p, DeclarationList *list) {
    DeclarationList group = parse_names(p, list, DECLARE_VARIABLE, "a variable's name");
    Node *type = parse_type(p, list), *value = NULL, *address = NULL;
    if (at(p, TOKEN_ASSIGN))
        syntax_error(p, "an initial value follows '=', not ':='", "write it like 'Lives: byte = 3;'");
    if (accept(p, TOKEN_EQUAL))
        value = parse_initial_value(p);
    else if (accept_word(p, WORD_ABSOLUTE))
        address = parse_expression(p);
    expect_semicolon(p);
    bool is_public = accept_modifier(p, WORD_PUBLIC);
    FOR_EACH (Declaration *, variable, group) {
        variable->type = type;
        variable->value = value;
        variable->address = address;
        variable->is_public = is_public;
    }
}

/* Whether a soft word here is the name in a declaration, and so does not end the section. */
static bool at_declared_name(const Parser *p) {
    if (!at_name(p))
        return false;
    Word word = p->token.word;
    if (word != WORD_ASM && word != WORD_IMPLEMENTATION && word != WORD_INITIALIZATION && word != WORD_USES)
        return true;
    TokenKind next = peek(p).kind;
    return next == TOKEN_COLON || next == TOKEN_COMMA || next == TOKEN_EQUAL;
}

/* Skips to just after the `;` that ends the declaration which began at offset `start`. */
static void recover_declaration(Parser *p, int start) {
    Lexer again = {.source = p->lexer.source, .offset = start, .names = p->lexer.names};
    int depth = 0;
    for (Token token = next_token(&again); token.span.offset < p->token.span.offset; token = next_token(&again))
        depth += (token.kind == TOKEN_OPEN) - (token.kind == TOKEN_CLOSE);
    for (bool is_over = false; !is_over && !at_section(p) && p->token.kind != TOKEN_END_OF_FILE;) {
        depth += p->token.kind == TOKEN_OPEN || p->token.word == WORD_RECORD;
        depth -= p->token.kind == TOKEN_CLOSE || p->token.word == WORD_END;
        is_over = p->token.kind == TOKEN_SEMICOLON && depth <= 0;
        skip_token(p);
    }
    p->is_lost = p->has_given_up;
}

static void parse_entry(Parser *p, Word section, DeclarationList *list, Attributes attributes) {
    int first = list->count, start = p->token.span.offset;
    if (section == WORD_TYPE)
        parse_type_declaration(p, list);
    else if (section == WORD_CONST)
        parse_constant(p, list, &attributes);
    else
        parse_variables(p, list);
    for (int i = first; i < list->count; i++) {
        list->items[i]->attributes = attributes;
        list->items[i]->is_broken = p->is_lost;
    }
    if (p->is_lost && !p->has_given_up)
        recover_declaration(p, start);
}

/* ---- Routines ---- */

static void parse_declarations(Parser *p, DeclarationList *list, bool is_local, bool is_interface);

static void parse_parameters(Parser *p, Declaration *routine) {
    if (!accept(p, TOKEN_OPEN) || accept(p, TOKEN_CLOSE))
        return;
    do {
        Attributes attributes = parse_attributes(p);
        Passing passing = accept_word(p, WORD_VAR) ? PASS_VAR : accept_word(p, WORD_CONST) ? PASS_CONST : PASS_VALUE;
        DeclarationList group = parse_names(p, &routine->parameters, DECLARE_PARAMETER, "a parameter's name");
        Node *type = parse_type(p, &routine->locals);
        FOR_EACH (Declaration *, parameter, group) {
            parameter->type = type;
            parameter->passing = passing;
            parameter->attributes = attributes;
        }
    } while (accept(p, TOKEN_SEMICOLON));
    if (!accept(p, TOKEN_CLOSE))
        expected(p, "';' or ')'", "separate parameters with ';', as in '(X, Y: byte; Fast: boolean)'");
}

static void recover_header(Parser *p, Declaration *routine, int start) {
    routine->is_broken = true;
    doubt_names(p, start);
    while (p->token.kind != TOKEN_END_OF_FILE && p->token.word != WORD_BEGIN &&
           !(p->token.starts_line && at_section(p)))
        skip_token(p);
    p->is_lost = p->has_given_up;
}

static void parse_header(Parser *p, Declaration *routine) {
    parse_parameters(p, routine);
    if (routine->is_function) {
        if (!accept(p, TOKEN_COLON))
            expected(p, "':' and the result's type", "give the function a type, or make it a procedure");
        routine->type = parse_type(p, &routine->locals);
    } else if (at(p, TOKEN_COLON)) {
        syntax_error(p, "a procedure has no result", "make it a function");
    }
    expect_semicolon(p);
    for (;;) {
        if (accept_modifier(p, WORD_EXTERNAL))
            routine->is_external = true;
        else if (accept_modifier(p, WORD_PUBLIC))
            routine->is_public = true;
        else if (accept_modifier(p, WORD_FORWARD))
            routine->is_forward = true;
        else if (!accept_modifier(p, WORD_INLINE) && !accept_modifier(p, WORD_ASSEMBLER))
            break;
    }
}

static void parse_body(Parser *p, Declaration *routine) {
    parse_declarations(p, &routine->locals, true, false);
    if (at_word(p, WORD_BEGIN))
        routine->body = parse_block(p);
    else if (at_word(p, WORD_ASM))
        routine->body = parse_asm(p);
    else
        structure_error(p, "'begin'",
                        at_word(p, WORD_PROCEDURE) || at_word(p, WORD_FUNCTION)
                            ? "give the routine above a body; routines do not nest"
                            : "start the routine's statements with 'begin'");
}

/* A routine of the runtime ends with the first `end;` that starts a line, so skipping it takes no tokens. */
static int runtime_routine_end(const Declaration *routine) {
    static const char last_line[] = "\nend;";
    const Source *source = routine->span.source;
    const char *end = strstr(source->text + routine->span.offset, last_line);
    return end ? (int)(end - source->text + strlen(last_line)) : source->size;
}

static void parse_routine(Parser *p, DeclarationList *list, Attributes attributes, bool is_interface) {
    bool is_function = at_word(p, WORD_FUNCTION);
    int start = p->token.span.offset;
    p->errors_before = p->diag->error_count;
    advance(p);
    Declaration *routine = add_declaration(p, list, DECLARE_ROUTINE, expect_name(p, "a routine's name"));
    routine->attributes = attributes;
    routine->is_forward = is_interface;
    routine->is_function = is_function;
    bool is_intrinsic = find_attribute(&attributes, "intrinsic");
    if (p->lexer.source->is_runtime && !is_intrinsic) {
        routine->skipped_header = p->token.span.offset;
        p->lexer.offset = runtime_routine_end(routine);
        advance(p);
        return;
    }
    parse_header(p, routine);
    if (p->is_lost && !p->has_given_up)
        recover_header(p, routine, start);
    if (routine->is_forward || routine->is_external || is_intrinsic)
        return;
    parse_body(p, routine);
    if (at(p, TOKEN_DOT))
        structure_error(p, "';'", "the program ends inside this routine, so one of its blocks lacks an 'end'");
    expect_semicolon(p);
}

/* After blocks that do not match up, the next routine can still be read for its syntax. */
static void skip_to_routine(Parser *p) {
    p->module->is_damaged = true;
    while (!p->has_given_up && p->token.kind != TOKEN_END_OF_FILE && p->is_lost) {
        if (p->token.word == WORD_PROCEDURE || p->token.word == WORD_FUNCTION)
            p->is_lost = false;
        else
            skip_token(p);
    }
}

static void parse_declarations(Parser *p, DeclarationList *list, bool is_local, bool is_interface) {
    for (Word section = WORD_NONE; !p->is_lost;) {
        Attributes attributes = parse_attributes(p);
        if (section && (at_declared_name(p) || at(p, TOKEN_ERROR) || at_misused_word(p))) {
            parse_entry(p, section, list, attributes);
        } else if (at_word(p, WORD_TYPE) || at_word(p, WORD_CONST) || at_word(p, WORD_VAR)) {
            section = p->token.word;
            advance(p);
            if (!attributes.count)
                attributes = parse_attributes(p);
            parse_entry(p, section, list, attributes);
        } else if (!is_local && (at_word(p, WORD_PROCEDURE) || at_word(p, WORD_FUNCTION))) {
            section = WORD_NONE;
            parse_routine(p, list, attributes, is_interface);
            if (p->is_lost)
                skip_to_routine(p);
        } else {
            break;
        }
    }
}

/* ---- Files ---- */

static Parser start_parser(Names *names, Diagnostics *diag, const Source *source, int offset) {
    Module *module = NEW(names->arena, Module);
    module->source = source;
    module->tokens_left = MAX_TOKENS;
    Parser p = {.arena = names->arena, .diag = diag, .module = module, .errors_before = diag->error_count};
    p.lexer = (Lexer){source, offset, names, diag, &module->directives, false};
    advance(&p);
    return p;
}

static void parse_uses(Parser *p) {
    while (accept_word(p, WORD_USES)) {
        do {
            Node *name = expect_name(p, "a unit's name");
            PUSH(p->arena, p->module->uses, name);
        } while (accept(p, TOKEN_COMMA));
        expect_semicolon(p);
    }
}

static void parse_unit(Parser *p) {
    Module *module = p->module;
    expect_word(p, WORD_INTERFACE);
    parse_uses(p);
    parse_declarations(p, &module->declarations, false, true);
    FOR_EACH (Declaration *, declaration, module->declarations)
        declaration->is_exported = true;
    if (!accept_word(p, WORD_IMPLEMENTATION))
        expected(p, "'implementation'", "an interface holds declarations and routine headers; bodies come after it");
    parse_uses(p);
    parse_declarations(p, &module->declarations, false, false);
    if (at_word(p, WORD_BEGIN) || at_word(p, WORD_INITIALIZATION))
        module->body = parse_block(p);
    else if (!accept_word(p, WORD_END))
        structure_error(p, "a declaration or 'end.'", "finish the unit with 'end.'");
}

static void parse_program(Parser *p) {
    parse_uses(p);
    parse_declarations(p, &p->module->declarations, false, false);
    if (!at_word(p, WORD_BEGIN)) {
        structure_error(p, "a declaration or the main 'begin'",
                        at_word(p, WORD_USES) ? "move 'uses' to just after the 'program' line"
                        : at_name(p) && peek(p).kind == TOKEN_COLON
                            ? "put 'var' or 'const' before this"
                            : "look above for an 'end' too many, or start the main block with 'begin'");
        return;
    }
    /* After routines that do not match up, this block may be the rest of one of them. */
    p->errors_before = p->module->is_damaged ? -1 : p->diag->error_count;
    p->module->body = parse_block(p);
}

Module *parse_module(Names *names, Diagnostics *diag, const Source *source, int tokens_left) {
    Parser p = start_parser(names, diag, source, 0);
    Module *module = p.module;
    module->tokens_left = tokens_left;
    module->is_unit = accept_word(&p, WORD_UNIT);
    if (!module->is_unit && !accept_word(&p, WORD_PROGRAM))
        expected(&p, "'program' or 'unit'", "start the file with a line like 'program Game;'");
    module->name = expect_name(&p, "a name");
    expect_semicolon(&p);
    if (module->is_unit)
        parse_unit(&p);
    else
        parse_program(&p);
    if (!accept(&p, TOKEN_DOT))
        structure_error(&p, "'.'", "finish the file with 'end.'; if it goes on, there is an 'end' too many above");
    if (!at(&p, TOKEN_END_OF_FILE))
        expected(&p, "the end of the file", "remove what follows 'end.', or make it a comment");
    module->is_damaged |= p.is_lost;
    return module;
}

Module *parse_runtime(Names *names, Diagnostics *diag, const Source *source) {
    Parser p = start_parser(names, diag, source, 0);
    parse_declarations(&p, &p.module->declarations, false, false);
    if (!at(&p, TOKEN_END_OF_FILE))
        expected(&p, "a declaration", "start it with type, const, var, procedure or function");
    p.module->is_damaged |= p.is_lost;
    return p.module;
}

void parse_skipped_header(Names *names, Diagnostics *diag, Declaration *routine) {
    Parser p = start_parser(names, diag, routine->span.source, routine->skipped_header);
    routine->skipped_header = 0;
    parse_header(&p, routine);
    if (p.is_lost) {
        routine->parameters.count = 0;
        routine->type = NULL;
    } else {
        routine->skipped_body = p.token.span.offset;
    }
}

void parse_skipped_body(Names *names, Diagnostics *diag, Declaration *routine) {
    Parser p = start_parser(names, diag, routine->span.source, routine->skipped_body);
    routine->skipped_body = 0;
    parse_body(&p, routine);
    if (!at(&p, TOKEN_SEMICOLON) || p.lexer.offset != runtime_routine_end(routine))
        syntax_error(&p, "a routine of the runtime must end with its first 'end;' that starts a line",
                     "indent every 'end' but the last");
    if (p.is_lost)
        routine->body = NULL;
}
