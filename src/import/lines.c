#include "import/lines.h"

#include "base/memory.h"
#include "import/number.h"

#include <math.h>

Span span_trimmed(Span span) {
    skip_blanks(&span);
    while (span.end > span.at && is_blank(span.end[-1])) span.end--;
    return span;
}

static int lower(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

bool span_is(Span span, const char *word) {
    while (span.at < span.end && *word && lower(*span.at) == lower(*word)) span.at++, word++;
    return span.at == span.end && !*word;
}

char *span_copy(Span span, Error *error) { return text_format(error, "%.*s", span_length(span), span.at); }

bool take_float(Span *line, float *value) {
    float number;
    const char *after = skip_blanks(line) ? parse_float(line->at, line->end, &number) : NULL;
    if (!(ends_word(after, *line) || (after && *after == '#')) || !isfinite(number)) return false;
    line->at = after, *value = number;
    return true;
}

void lines_use_newlines(Bytes text) {
    if (memchr(text.data, '\n', text.size)) return;
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] == '\r') text.data[i] = '\n';
}

Span take_chunk(Span *text) {
    const char *start = text->at;
    text->at = text->end - start > CHUNK_BYTES ? start + CHUNK_BYTES : text->end;
    take_line(text);
    return (Span){start, text->at};
}
