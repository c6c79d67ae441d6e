/* Tokens and parameter lists. */
#include "import/number.h"
#include "import/pbrt/reader.h"

#include <float.h>

enum { MAX_STRING_LENGTH = 1 << 16, MAX_PARAMETERS = 256, SHOWN_LENGTH = 40 };

static bool is_space(char c) { return c == ' ' || c == '\n' || c == '\t' || c == '\r'; }

TokenKind lexer_peek(Lexer *lexer) {
    for (bool comment = false; lexer->at < lexer->end && !lexer->reading->failed; lexer->at++) {
        char c = *lexer->at;
        if (c == '\n' || (c == '\r' && lexer->at[1] != '\n')) lexer->where.line++, comment = false;
        comment |= c == '#';
        if (!comment && !is_space(c))
            return c == '"' ? TOKEN_STRING : c == '[' ? TOKEN_OPEN : c == ']' ? TOKEN_CLOSE : TOKEN_WORD;
    }
    return TOKEN_END;
}

Token lexer_next(Lexer *lexer) {
    TokenKind kind = lexer_peek(lexer);
    if (kind == TOKEN_END) return (Token){TOKEN_END, "", 0};
    const char *start = lexer->at + (kind == TOKEN_STRING), *at = lexer->at + 1;
    if (kind == TOKEN_WORD)
        while (at < lexer->end && !is_space(*at) && *at != '"' && *at != '[' && *at != ']' && *at != '#') at++;
    if (kind == TOKEN_STRING) {
        while (at < lexer->end && *at && *at != '"' && *at != '\n')
            at += at[0] == '\\' && (at[1] == '"' || at[1] == '\\') ? 2 : 1;
        if (*at != '"') REFUSE(lexer->reading, lexer->where, "the string has no closing quote");
    }
    if (at - start > MAX_STRING_LENGTH)
        REFUSE(lexer->reading, lexer->where, "a word or string is longer than %d bytes", MAX_STRING_LENGTH);
    if (lexer->reading->failed) return (Token){TOKEN_END, "", 0};
    lexer->at = at + (kind == TOKEN_STRING);
    return (Token){kind, start, (int)(at - start)};
}

static void refuse_token(Lexer *lexer, Token token, const char *expected) {
    if (token.kind == TOKEN_END)
        REFUSE(lexer->reading, lexer->where, "expected %s, but the file ends", expected);
    else
        REFUSE(lexer->reading, lexer->where, "expected %s, but found \"%.*s\"", expected,
               token.length < SHOWN_LENGTH ? token.length : SHOWN_LENGTH, token.text);
}

/* Other backslashes stay, since they come from Windows paths. */
char *lexer_string(Lexer *lexer) {
    Token token = lexer_next(lexer);
    if (token.kind != TOKEN_STRING) return refuse_token(lexer, token, "a string in quotes"), NULL;
    char *text = reading_copy(lexer->reading, token.text, (size_t)token.length), *to = text;
    if (!text) return NULL;
    for (const char *from = text; *from; *to++ = *from++)
        from += from[0] == '\\' && from[1] && strchr("\"'\\", from[1]);
    *to = 0;
    return text;
}

static double read_number(Lexer *lexer) {
    Token token = lexer_next(lexer);
    const char *end = token.text + token.length;
    double number = 0;
    if (token.kind == TOKEN_WORD && parse_double(token.text, end, &number) == end && fabs(number) <= FLT_MAX)
        return number;
    refuse_token(lexer, token, "a finite number");
    return 0;
}

static bool read_flag(Lexer *lexer) {
    Token token = lexer_next(lexer);
    if (token.length == 4 && memcmp(token.text, "true", 4) == 0) return true;
    if (token.length != 5 || memcmp(token.text, "false", 5) != 0) refuse_token(lexer, token, "true or false");
    return false;
}

static bool skip(Lexer *lexer, TokenKind kind) { return lexer_peek(lexer) == kind && ++lexer->at; }

void lexer_numbers(Lexer *lexer, double *numbers, size_t count) {
    bool bracketed = skip(lexer, TOKEN_OPEN);
    for (size_t i = 0; i < count; i++) numbers[i] = read_number(lexer);
    if (bracketed && !skip(lexer, TOKEN_CLOSE)) refuse_token(lexer, lexer_next(lexer), "]");
}

static void read_value(Lexer *lexer, Parameter *parameter) {
    bool named_spectrum = parameter->kind == VALUE_SPECTRUM && lexer_peek(lexer) == TOKEN_STRING;
    if (named_spectrum || parameter->kind & (VALUE_TEXTS | VALUE_REFERENCE)) {
        reading_push_text(lexer->reading, &parameter->texts, lexer_string(lexer));
    } else {
        double number = parameter->kind == VALUE_FLAG ? read_flag(lexer) : read_number(lexer);
        PUSH(lexer->reading, parameter->numbers, number);
    }
}

/* Such as "float radius". */
static Parameter *declare(Lexer *lexer, Plugin *plugin, char *declaration) {
    static const ValueKind kinds[] = {VALUE_FLAG, VALUE_TEXTS,    VALUE_REFERENCE, VALUE_RGB,
                                      VALUE_RGB,  VALUE_SPECTRUM, VALUE_BLACKBODY};
    char *rest, *type = strtok_r(declaration, " \t", &rest), *name = type ? strtok_r(NULL, " \t", &rest) : NULL;
    int index = name ? word_index("bool string texture rgb color spectrum blackbody float integer point2 vector2 "
                                  "point3 vector3 normal3 point vector normal",
                                  type)
                     : -1;
    if (index < 0)
        REFUSE(lexer->reading, lexer->where, "a parameter starts with a type and a name, but \"%.40s\" %s",
               type ? type : "", name ? "is not a type" : "stands alone");
    if (plugin->parameters.count == MAX_PARAMETERS)
        REFUSE(lexer->reading, lexer->where, "there are more than %d parameters", MAX_PARAMETERS);
    if (index < 0 || lexer->reading->failed) return NULL;
    return plugin_add(plugin, name, index < (int)COUNT_OF(kinds) ? kinds[index] : VALUE_NUMBERS, lexer->where);
}

void lexer_parameters(Lexer *lexer, Plugin *plugin) {
    while (lexer_peek(lexer) == TOKEN_STRING) {
        char *declaration = lexer_string(lexer);
        Parameter *parameter = declaration ? declare(lexer, plugin, declaration) : NULL;
        free(declaration);
        if (!parameter) return;
        if (skip(lexer, TOKEN_OPEN))
            while (!skip(lexer, TOKEN_CLOSE) && !lexer->reading->failed) read_value(lexer, parameter);
        else
            read_value(lexer, parameter);
        if (parameter->kind == VALUE_RGB && parameter->numbers.count != 3)
            REFUSE(lexer->reading, parameter->where, "%s needs 3 numbers, but has %zu", parameter->name,
                   parameter->numbers.count);
    }
}
