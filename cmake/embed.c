/* Build tool: `embed OUT.c FILE...` writes the table that base/embedded.h declares. */
#include <stdio.h>

int main(int argc, char **argv) {
    FILE *out = fopen(argv[1], "w");
    if (!out) {
        perror(argv[1]);
        return 1;
    }
    fprintf(out, "#include \"base/embedded.h\"\n");
    for (int i = 2; i < argc; i++) {
        FILE *in = fopen(argv[i], "rb");
        if (!in) {
            perror(argv[i]);
            return 1;
        }
        fprintf(out, "static const unsigned char file%d[] = {", i);
        for (int byte; (byte = fgetc(in)) != EOF;)
            fprintf(out, byte == '\n' ? "%d,\n" : "%d,", byte);
        fprintf(out, "0};\n");
        fclose(in);
    }
    fprintf(out, "const EmbeddedFile embedded_files[] = {\n");
    for (int i = 2; i < argc; i++)
        fprintf(out, "{\"%s\", (const char *)file%d, sizeof file%d - 1},\n", argv[i], i, i);
    fprintf(out, "{0}};\n");
    return fclose(out) != 0;
}
