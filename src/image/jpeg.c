#include "image/decoders.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

enum { MOST_PIXELS_PER_BYTE = 4096, MOST_SCANS = 500 }; /* Real files have about ten scans; each may be slow. */

typedef struct {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    Error *error;
} Reader;

static void on_error(j_common_ptr jpeg) {
    Reader *reader = (Reader *)jpeg;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    fail(reader->error, jpeg->err->msg_code == JERR_OUT_OF_MEMORY ? TALBOT_ERR_MEMORY : TALBOT_ERR_INPUT, "JPEG: %s",
         message);
    longjmp(reader->escape, 1);
}

/* After these warnings libjpeg would make up the missing pixels. */
static void on_message(j_common_ptr jpeg, int level) {
    int code = jpeg->err->msg_code;
    if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE)) on_error(jpeg);
}

static void on_progress(j_common_ptr jpeg) {
    Reader *reader = (Reader *)jpeg;
    if (reader->jpeg.input_scan_number <= MOST_SCANS) return;
    fail(reader->error, TALBOT_ERR_INPUT, "JPEG: more than %d scans", MOST_SCANS);
    longjmp(reader->escape, 1);
}

/* Adobe's CMYK is stored inverted. */
static void rgba_from_cmyk(uint8_t *pixel, size_t count) {
    for (; count--; pixel += 4) {
        for (int c = 0; c < 3; c++) pixel[c] = (uint8_t)((pixel[c] * pixel[3] + 127) / 255);
        pixel[3] = 255;
    }
}

static bool decode(Reader *reader, const uint8_t *bytes, size_t size, Image *image) {
    j_decompress_ptr jpeg = &reader->jpeg;
    if (setjmp(reader->escape)) return false;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &reader->progress;
    jpeg_mem_src(jpeg, bytes, size);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->out_color_space == JCS_RGB) jpeg->out_color_space = JCS_EXT_RGBA;
    if (!check_claimed_size(jpeg->image_width, jpeg->image_height, size, MOST_PIXELS_PER_BYTE, reader->error))
        return false;
    jpeg_start_decompress(jpeg);
    if (jpeg->output_components > 4)
        return fail(reader->error, TALBOT_ERR_INPUT, "JPEG: %d channels, at most 4 are read", jpeg->output_components);
    if (!image_create(image, jpeg->output_width, jpeg->output_height, jpeg->output_components, PIXELS_U8,
                      reader->error))
        return false;
    while (jpeg->output_scanline < image->height) {
        JSAMPROW row = (uint8_t *)image->pixels + (size_t)jpeg->output_scanline * image->width * image->channels;
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    if (jpeg->out_color_space == JCS_CMYK) rgba_from_cmyk(image->pixels, image_pixel_count(image));
    return true;
}

bool jpeg_decode(const uint8_t *bytes, size_t size, Image *image, Error *error) {
    Reader reader = {.progress.progress_monitor = on_progress, .error = error};
    reader.jpeg.err = jpeg_std_error(&reader.errors);
    reader.errors.error_exit = on_error;
    reader.errors.emit_message = on_message;
    bool ok = decode(&reader, bytes, size, image);
    jpeg_destroy_decompress(&reader.jpeg);
    return ok;
}
