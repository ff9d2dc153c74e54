#include "binary/vmlinux.h"

#include "io/file.h"

static uint64_t address_of(struct binary *binary, const char *name)
{
    uint64_t elf_vaddr;
    return binary_find_symbol(binary, name, &elf_vaddr) ? elf_vaddr : 0;
}

/* Takes over `binary`, which has itself refused any file with another build id. */
static struct vmlinux adopt(const struct kernel_identity *identity, struct binary *binary)
{
    struct kernel_landmarks landmarks = {address_of(binary, identity->reference_symbol)};
    bool fits = landmarks.reference != 0;
    if (fits && !identity->build_id.size) {
        landmarks.text_end = address_of(binary, "_etext");
        landmarks.data_end = address_of(binary, "_edata");
        fits = kernel_fit(identity, landmarks) != KERNEL_DIFFERS;
    }
    if (fits)
        return (struct vmlinux){binary, kernel_slide(identity, landmarks)};
    binary_free(binary);
    return (struct vmlinux){0};
}

struct vmlinux vmlinux_find(const struct search_options *search, const struct kernel_identity *identity)
{
    /* Where distributions and `make install` put it. */
    static const struct {
        const char *before_release, *after_release;
    } places[] = {
        {"/usr/lib/debug/boot/vmlinux-", ""},
        {"/usr/lib/debug/lib/modules/", "/vmlinux"},
        {"/lib/modules/", "/build/vmlinux"},
        {"/boot/vmlinux-", ""},
    };
    const struct build_id id = identity->build_id;
    if (search->vmlinux)
        return adopt(identity, binary_new((struct wanted_file){search->vmlinux, search,
                                                               .is_named_by_user = true, .build_id = id}));
    struct vmlinux found = {0};
    if (search->kallsyms || !id.size || !identity->reference_addr)
        return found;
    for (size_t i = 0; i < COUNT_OF(places) && !found.binary; i++) {
        AUTO_FREE char *path =
            string_format("%s%s%s%s", search->symfs ? search->symfs : "", places[i].before_release,
                          identity->release, places[i].after_release);
        if (file_is_regular(path))
            found = adopt(identity, binary_new((struct wanted_file){path, search, .is_named_by_user = true,
                                                                    .build_id = id}));
    }
    /* Failing those, the search for any binary goes by build id. */
    return found.binary
               ? found
               : adopt(identity, binary_new((struct wanted_file){"/vmlinux", search, .build_id = id}));
}
