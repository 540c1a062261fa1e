/* dlopen maps a library that has been cut short, and the process then dies of SIGBUS. */
#ifndef WHOLE_LIBRARY_H
#define WHOLE_LIBRARY_H

#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* Whether an ELF file ends before its section headers, which come last. dlopen itself refuses any other file. */
static bool is_truncated(const char *path)
{
    FILE *file = path[0] == '/' ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    ElfW(Ehdr) elf;
    struct stat status;
    bool truncated = fread(&elf, sizeof elf, 1, file) == 1 && !memcmp(elf.e_ident, ELFMAG, SELFMAG) &&
                     !fstat(fileno(file), &status) &&
                     (size_t)status.st_size < elf.e_shoff + (size_t)elf.e_shnum * elf.e_shentsize;
    fclose(file);
    return truncated;
}

#endif
