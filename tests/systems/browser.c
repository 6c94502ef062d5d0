/* Stands in for a browser. C:\opened.txt gets whether it has a console window, whether it
 * holds the file that launch.exe opened, and then its arguments, one a line. */

#include <stdio.h>
#include <string.h>
#include <windows.h>

static BOOL holds_output(void) {
    for (UINT_PTR handle = 4; handle < 4096; handle += 4) {
        char path[MAX_PATH] = "";
        if (GetFileType((HANDLE)handle) != FILE_TYPE_DISK) continue;
        GetFinalPathNameByHandleA((HANDLE)handle, path, sizeof path, 0);
        if (strstr(path, "output.txt")) return TRUE;
    }
    return FALSE;
}

int main(int count, char **words) {
    FILE *file = fopen("C:\\opened.part", "w");
    if (!file) return 1;
    fprintf(file, "%s\n", GetConsoleWindow() ? "console" : "no console");
    fprintf(file, "%s\n", holds_output() ? "handles" : "no handles");
    for (int index = 1; index < count; index++) fprintf(file, "%s\n", words[index]);
    fclose(file);
    return rename("C:\\opened.part", "C:\\opened.txt");
}
