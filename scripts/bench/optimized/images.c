/* Writes and reads a picture as PNG and JPEG, with Debian's libstb-dev. usage: images ROUNDS */
#include <string.h>

#ifndef __clang_analyzer__ /* the library is not ours to check */
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

enum { SIDE = 512, CHANNELS = 3, BYTES = SIDE * SIDE * CHANNELS, JPEG_QUALITY = 85 };

static unsigned char picture[BYTES], file[2 * BYTES];
static int file_size;

static void append(void *context, void *data, int size)
{
    (void)context;
    memcpy(file + file_size, data, size);
    file_size += size;
}

static unsigned read_back(void)
{
    int width, height, channels;
    unsigned char *pixels = stbi_load_from_memory(file, file_size, &width, &height, &channels, CHANNELS);
    const unsigned sum = file_size + pixels[BYTES / 2];
    stbi_image_free(pixels);
    file_size = 0;
    return sum;
}

int main(int count, char **words)
{
    unsigned noise = 1, sum = 0;
    for (int i = 0; i < BYTES; i++) {
        const int x = i / CHANNELS % SIDE, y = i / CHANNELS / SIDE;
        noise = noise * 1664525 + 1013904223;
        picture[i] = x * y / (200 + i % CHANNELS * 90) + ((x / 64 + y / 64) % 2 ? noise >> 29 : 0);
    }
    for (int rounds = count > 1 ? (int)strtol(words[1], NULL, 10) : 1; rounds > 0; rounds--) {
        stbi_write_png_to_func(append, NULL, SIDE, SIDE, CHANNELS, picture, 0);
        sum += read_back();
        for (int i = 0; i < 4; i++) {
            stbi_write_jpg_to_func(append, NULL, SIDE, SIDE, CHANNELS, picture, JPEG_QUALITY);
            sum += read_back();
        }
    }
    printf("%u\n", sum);
    return 0;
}
