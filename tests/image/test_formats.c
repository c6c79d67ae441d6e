/* Files come from each format's own library, or are laid out byte by byte. */
#include "base/file.h"
#include "base/output.h"
#include "image/encoders.h"
#include "image/read.h"
#include "support/import_files.h"

#include <jpeglib.h>
#include <spng.h>
#include <string.h>
#include <webp/encode.h>
#include <zlib.h>

#define LITERAL(text) ((Bytes){(char *)(text), sizeof(text) - 1})

static void expect_pixels(Bytes file, uint32_t width, uint32_t channels, PixelType type, const void *pixels,
                          size_t size) {
    Image image;
    Error error;
    EXPECT_OK(image_decode(file.data, file.size, &image, &error), error);
    EXPECT(image.width == width && image.channels == channels && image.type == type && image_bytes(&image) == size,
           "got %ux%u with %u channels of type %d", image.width, image.height, image.channels, image.type);
    assert_memory_equal(image.pixels, pixels, size);
    image_free(&image);
}
#define EXPECT_PIXELS(file, width, channels, type, Type, ...)                                                          \
    expect_pixels(file, width, channels, type, (Type[]){__VA_ARGS__}, sizeof((Type[]){__VA_ARGS__}))

static void expect_refused(Bytes file, const char *words) {
    Image image;
    Error error;
    EXPECT(!image_decode(file.data, file.size, &image, &error), "%zu bytes were accepted", file.size);
    EXPECT(error.status == TALBOT_ERR_INPUT && strstr(error.message, words) && !image.pixels, "%s", error.message);
}

/* Each start of the file that lacks more than its last `slack` bytes. */
static void expect_truncations_refused(Bytes file, size_t slack) {
    for (size_t size = 0; size + slack < file.size; size++) expect_refused((Bytes){file.data, size}, "");
}

/* Two pixels, with a gamma chunk that must change nothing. */
static Bytes make_png(uint8_t depth, uint8_t type, const void *pixels, size_t size, struct spng_trns *transparency) {
    spng_ctx *png = spng_ctx_new(SPNG_CTX_ENCODER);
    spng_set_option(png, SPNG_ENCODE_TO_BUFFER, 1);
    spng_set_ihdr(png, &(struct spng_ihdr){2, 1, depth, type});
    spng_set_gama(png, 1);
    if (type == SPNG_COLOR_TYPE_INDEXED) spng_set_plte(png, &(struct spng_plte){2, {{1, 2, 3}, {4, 5, 6}}});
    if (transparency) spng_set_trns(png, transparency);
    int code = spng_encode_image(png, pixels, size, SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE);
    assert_int_equal(code, 0);
    Bytes file;
    file.data = spng_get_png_buffer(png, &file.size, &code);
    spng_ctx_free(png);
    return file;
}

TEST(png_keeps_its_depth_and_its_greyness) {
    Bytes files[] = {make_png(8, SPNG_COLOR_TYPE_TRUECOLOR, "\1\2\3\4\5\x80", 6, NULL),
                     make_png(16, SPNG_COLOR_TYPE_TRUECOLOR, (uint16_t[]){1, 2, 3, 4, 5, 0x1234}, 12, NULL),
                     make_png(16, SPNG_COLOR_TYPE_GRAYSCALE, (uint16_t[]){1, 0x1234}, 4, NULL),
                     make_png(1, SPNG_COLOR_TYPE_GRAYSCALE, "\x40", 1, NULL),
                     make_png(8, SPNG_COLOR_TYPE_GRAYSCALE_ALPHA, "\1\2\3\4", 4, NULL),
                     make_png(8, SPNG_COLOR_TYPE_GRAYSCALE, "\7\x09", 2, &(struct spng_trns){.gray = 7}),
                     make_png(8, SPNG_COLOR_TYPE_INDEXED, "\1\0", 2, &(struct spng_trns){.n_type3_entries = 1, {9}})};
    EXPECT_PIXELS(files[0], 2, 4, PIXELS_U8, uint8_t, 1, 2, 3, 255, 4, 5, 128, 255);
    EXPECT_PIXELS(files[1], 2, 4, PIXELS_U16, uint16_t, 1, 2, 3, 65535, 4, 5, 0x1234, 65535);
    EXPECT_PIXELS(files[2], 2, 1, PIXELS_U16, uint16_t, 1, 0x1234);
    EXPECT_PIXELS(files[3], 2, 1, PIXELS_U8, uint8_t, 0, 255);
    EXPECT_PIXELS(files[4], 2, 2, PIXELS_U8, uint8_t, 1, 2, 3, 4);
    EXPECT_PIXELS(files[5], 2, 4, PIXELS_U8, uint8_t, 7, 7, 7, 0, 9, 9, 9, 255);
    EXPECT_PIXELS(files[6], 2, 4, PIXELS_U8, uint8_t, 4, 5, 6, 255, 1, 2, 3, 9);
    expect_truncations_refused(files[0], 12 + 4 + 4);
    for (size_t i = 0; i < COUNT_OF(files); i++) free(files[i].data);
}

static Bytes make_jpeg(J_COLOR_SPACE space, int channels, const char *pixel) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    unsigned char *data = NULL;
    unsigned long size = 0;
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &data, &size);
    jpeg.image_width = jpeg.image_height = 1, jpeg.input_components = channels, jpeg.in_color_space = space;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, 100, TRUE);
    jpeg_start_compress(&jpeg, TRUE);
    jpeg_write_scanlines(&jpeg, &(JSAMPROW){(JSAMPROW)pixel}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    return (Bytes){(char *)data, size};
}

TEST(jpeg_in_colour_grey_and_cmyk) {
    Bytes files[] = {make_jpeg(JCS_RGB, 3, "\xfe\0\0"), make_jpeg(JCS_GRAYSCALE, 1, "\x50"),
                     make_jpeg(JCS_CMYK, 4, "\xff\0\x80\x80")};
    EXPECT_PIXELS(files[0], 1, 4, PIXELS_U8, uint8_t, 254, 0, 0, 255);
    EXPECT_PIXELS(files[1], 1, 1, PIXELS_U8, uint8_t, 0x50);
    EXPECT_PIXELS(files[2], 1, 4, PIXELS_U8, uint8_t, 128, 0, 64, 255);
    expect_truncations_refused(files[0], 2);
    for (size_t i = 0; i < COUNT_OF(files); i++) free(files[i].data);
}

TEST(webp_with_alpha) {
    uint8_t *data;
    size_t size = WebPEncodeLosslessRGBA((const uint8_t *)"\1\2\3\4\5\6\7\xff", 2, 1, 8, &data);
    EXPECT_PIXELS(((Bytes){(char *)data, size}), 2, 4, PIXELS_U8, uint8_t, 1, 2, 3, 4, 5, 6, 7, 255);
    expect_truncations_refused((Bytes){(char *)data, size}, 2);
    WebPFree(data);
}

#define HDR_START "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n"

TEST(tga_hdr_and_pfm_come_top_row_first) {
    Bytes tga = LITERAL("\0\0\2\0\0\0\0\0\0\0\0\0\1\0\2\0\x18\0\1\2\3\4\5\6");
    Bytes runs = LITERAL(HDR_START "-Y 1 +X 8\n\2\2\0\x08\x88\x80\x88\x40\x88\x20\x88\x81");
    Bytes pfm = LITERAL("Pf\n1 2\n1.0\n\x3f\x80\0\0\x40\0\0\0");
    EXPECT_PIXELS(tga, 1, 4, PIXELS_U8, uint8_t, 6, 5, 4, 255, 3, 2, 1, 255);
    EXPECT_PIXELS(LITERAL(HDR_START "-Y 2 +X 1\n\x80\x40\x20\x81\x80\0\0\x93"), 1, 3, PIXELS_F32, float, 1, 0.5f, 0.25f,
                  262144, 0, 0);
    EXPECT_PIXELS(pfm, 1, 1, PIXELS_F32, float, 2, 1);
    EXPECT_PIXELS(LITERAL("Pf\r\n1 1\r\n-1\r\n\0\0\x80\x3f"), 1, 1, PIXELS_F32, float, 1);
    Image image;
    Error error;
    EXPECT_OK(image_decode(runs.data, runs.size, &image, &error), error);
    image_free(&image);
    expect_truncations_refused(tga, 0), expect_truncations_refused(runs, 0), expect_truncations_refused(pfm, 0);
}

TEST(a_huge_header_is_refused_before_allocating) {
    expect_refused(LITERAL("PF\n4000000000 4000000000\n-1\n1234"), "65536");
    expect_refused(LITERAL("PF\n20000 20000\n-1\n1234"), "cut short");
    expect_refused(LITERAL(HDR_START "-Y 20000 +X 20000\n1234"), "cannot hold");
    Bytes png = make_png(8, SPNG_COLOR_TYPE_GRAYSCALE, "ab", 2, NULL);
    png.data[18] = png.data[22] = 0x50;
    uint32_t checksum = __builtin_bswap32((uint32_t)crc32(0, (const Bytef *)png.data + 12, 17));
    memcpy(png.data + 29, &checksum, 4);
    expect_refused(png, "cannot hold");
    free(png.data);
}

static bool write_layers(FILE *file, const void *layers, Error *error) { return exr_encode(file, layers, 3, error); }

TEST(exr_channels_are_found_by_name_and_keep_a_sun) {
    const ImageLayer layers[] = {{"", "RGBA", {1, 1, 4, PIXELS_F32, (float[]){3e5f, 2, 3, 0.5f}}},
                                 {"normal", "XYZ", {1, 1, 3, PIXELS_F32, (float[]){-5, 6, 7}}},
                                 {"albedo", "RGB", {1, 1, 3, PIXELS_F32, (float[]){8, 9, 10.001f}}}};
    Error error;
    Bytes file;
    EXPECT_OK(output_write(scratch_path("a.exr"), write_layers, layers, &error) &&
                  file_read(scratch_path("a.exr"), &file, &error),
              error);
    EXPECT_PIXELS(file, 1, 4, PIXELS_F32, float, 3e5f, 2, 3, 0.5f);
    Image image;
    for (size_t i = 1; i < COUNT_OF(layers); i++) {
        EXPECT_OK(exr_decode_layer(file.data, file.size, layers[i].name, &image, &error), error);
        assert_memory_equal(image.pixels, layers[i].image.pixels, 3 * sizeof(float));
        image_free(&image);
    }
    EXPECT(exr_decode_layer(file.data, file.size, "absent", &image, &error) && !image.pixels, "found a missing layer");
    expect_truncations_refused(file, 0);
    char *window = (char *)memmem(file.data, file.size, "dataWindow\0box2i", 17) + 21;
    memcpy(window + 8, (int32_t[]){20000, 20000}, 8);
    expect_refused(file, "cannot hold");
    free(file.data);
}

static bool write_then_fail(FILE *file, const void *text, Error *error) {
    fputs(text, file);
    return fail_at(error, (Location){0}, "it broke");
}

TEST(a_failed_write_keeps_the_old_file) {
    write_text("kept.png", "old");
    Error error;
    Bytes file;
    EXPECT(!output_write(scratch_path("kept.png"), write_then_fail, "new", &error) && strstr(error.file, "kept.png"),
           "no error");
    EXPECT_OK(file_read(scratch_path("kept.png"), &file, &error), error);
    assert_string_equal(file.data, "old");
    free(file.data);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(png_keeps_its_depth_and_its_greyness),
                                       cmocka_unit_test(jpeg_in_colour_grey_and_cmyk),
                                       cmocka_unit_test(webp_with_alpha),
                                       cmocka_unit_test(tga_hdr_and_pfm_come_top_row_first),
                                       cmocka_unit_test(a_huge_header_is_refused_before_allocating),
                                       cmocka_unit_test(exr_channels_are_found_by_name_and_keep_a_sun),
                                       cmocka_unit_test(a_failed_write_keeps_the_old_file)};
    return cmocka_run_group_tests(tests, scratch_create, scratch_remove);
}
