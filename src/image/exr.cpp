/* OpenEXR 3.1 reads DWAA and DWAB only through its C++ API. */
#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfRgbaFile.h>
#include <cstring>
#include <vector>

extern "C" {
#include "image/decoders.h"
#include "image/encoders.h"
#include "image/read.h"
}

namespace {

constexpr double MOST_PIXELS_PER_BYTE = 1 << 16; /* A flat image under DWAB stays well below this. */

struct MemoryInput final : Imf::IStream {
    const char *bytes;
    uint64_t size, position = 0;
    MemoryInput(const void *start, size_t length)
        : IStream(""), bytes(static_cast<const char *>(start)), size(length) {}
    bool read(char *buffer, int count) override {
        if (position > size || static_cast<uint64_t>(count) > size - position)
            throw Iex::InputExc("The file is cut short.");
        memcpy(buffer, bytes + position, count);
        return (position += count) < size;
    }
    uint64_t tellg() override { return position; }
    void seekg(uint64_t to) override { position = to; }
};

struct FileOutput final : Imf::OStream {
    FILE *file;
    explicit FileOutput(FILE *open) : OStream(""), file(open) {}
    void write(const char *bytes, int count) override { fwrite(bytes, 1, count, file); }
    uint64_t tellp() override { return ftello(file); }
    void seekp(uint64_t to) override { fseeko(file, static_cast<off_t>(to), SEEK_SET); }
};

template <typename Work> bool guarded(talbot_status status, Error *error, Work work) {
    try {
        return work();
    } catch (const std::bad_alloc &) {
        error_set(error, TALBOT_ERR_MEMORY, {}, "out of memory");
    } catch (const std::exception &exception) {
        const char *unnamed = strstr(exception.what(), "\"\". "); /* Skips 'Cannot read image file "". ' */
        error_set(error, status, {}, "EXR: %s", unnamed ? unnamed + 4 : exception.what());
    }
    return false;
}

using Names = std::vector<std::string>;

Names channel_names(const std::string &layer, const char *letters) {
    Names names;
    for (; *letters; letters++) names.push_back((layer.empty() ? layer : layer + '.') + *letters);
    return names;
}

Names find_channels(const Imf::ChannelList &channels, const std::string &layer) {
    for (const char *letters : {"RGBA", "RGB", "XYZ", "YA", "Y"}) {
        Names names = channel_names(layer, letters);
        size_t found = 0;
        for (const std::string &name : names) found += channels.findChannel(name) != nullptr;
        if (found == names.size()) return names;
    }
    return {};
}

/* The unnamed layer; else the only channel; else the first layer of colours, as in Blender's multilayer files. */
Names find_color(const Imf::ChannelList &channels) {
    Names names = find_channels(channels, "");
    Names all;
    for (auto channel = channels.begin(); channel != channels.end(); ++channel) all.emplace_back(channel.name());
    if (all.size() == 1) return all;
    std::set<std::string> layers;
    channels.layers(layers);
    for (const std::string &layer : layers)
        if (names.empty()) names = find_channels(channels, layer);
    if (names.empty()) throw Iex::InputExc("It has no R, G and B channels, and no Y channel.");
    return names;
}

void add_slices(Imf::FrameBuffer &buffer, const Names &names, const Image &image, const Imath::Box2i &window) {
    size_t stride = image.channels * sizeof(float);
    for (size_t c = 0; c < names.size(); c++)
        buffer.insert(names[c], Imf::Slice::Make(Imf::FLOAT, static_cast<float *>(image.pixels) + c, window, stride,
                                                 stride * image.width));
}

void read_luminance_chroma(MemoryInput &input, const Imath::Box2i &window, Image &image) {
    Imf::RgbaInputFile file(input, 0);
    std::vector<Imf::Rgba> row(image.width);
    file.setFrameBuffer(row.data() - window.min.x, 1, 0);
    auto *out = static_cast<float *>(image.pixels);
    for (int y = window.min.y; y <= window.max.y; y++) {
        file.readPixels(y);
        for (const Imf::Rgba &pixel : row) *out++ = pixel.r, *out++ = pixel.g, *out++ = pixel.b, *out++ = pixel.a;
    }
}

bool decode(MemoryInput input, const char *layer, Image *image, Error *error) {
    /* The header is checked first, since opening the file allocates by its word. */
    int magic_and_version[2];
    input.read(reinterpret_cast<char *>(magic_and_version), sizeof magic_and_version);
    Imf::Header header;
    header.readFrom(input, magic_and_version[1]);
    input.seekg(0);
    const Imath::Box2i window = header.dataWindow();
    int64_t width = int64_t{window.max.x} - window.min.x + 1, height = int64_t{window.max.y} - window.min.y + 1;
    if (!check_claimed_size(width, height, input.size, MOST_PIXELS_PER_BYTE, error)) return false;
    Names names = layer ? find_channels(header.channels(), layer) : find_color(header.channels());
    if (names.empty()) return true;
    bool chroma = !layer && names.size() < 3 && header.channels().findChannel("RY");
    if (!image_create(image, width, height, chroma ? 4 : names.size(), PIXELS_F32, error)) return false;
    if (chroma) return read_luminance_chroma(input, window, *image), true;
    Imf::InputFile file(input, 0);
    Imf::FrameBuffer buffer;
    add_slices(buffer, names, *image, window);
    file.setFrameBuffer(buffer);
    file.readPixels(window.min.y, window.max.y);
    return true;
}

} // namespace

bool exr_decode_layer(const void *bytes, size_t size, const char *layer, Image *image, Error *error) {
    *image = {};
    bool ok = guarded(TALBOT_ERR_INPUT, error, [&] { return decode({bytes, size}, layer, image, error); });
    if (!ok) image_free(image);
    return ok;
}

bool exr_decode(const uint8_t *bytes, size_t size, Image *image, Error *error) {
    return exr_decode_layer(bytes, size, nullptr, image, error);
}

bool exr_encode(FILE *file, const ImageLayer *layers, size_t count, Error *error) {
    return guarded(TALBOT_ERR_IO, error, [&] {
        int height = static_cast<int>(layers[0].image.height);
        Imf::Header header(static_cast<int>(layers[0].image.width), height);
        header.zipCompressionLevel() = 1; /* A render's grain does not compress, so more effort gains little. */
        Imf::FrameBuffer buffer;
        for (size_t i = 0; i < count; i++) {
            Names names = channel_names(layers[i].name, layers[i].channels);
            for (const std::string &name : names) header.channels().insert(name, Imf::Channel(Imf::FLOAT));
            add_slices(buffer, names, layers[i].image, header.dataWindow());
        }
        if (ftello(file) < 0) throw Iex::IoExc("It cannot be written to a pipe.");
        FileOutput output(file);
        Imf::OutputFile exr(output, header, 0);
        exr.setFrameBuffer(buffer);
        exr.writePixels(height);
        return true;
    });
}
