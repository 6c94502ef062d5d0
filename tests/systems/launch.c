/* launch.exe HOW OUTPUT COMMAND-LINE starts a program as some part of Windows would, with its
 * output in a file, and exits as it does. */

#include <windows.h>

static wchar_t **words;

/* Lets nobody open this process, as an ordinary user may not open a service's host. */
static BOOL shut(void) {
    ACL nobody;
    SECURITY_DESCRIPTOR rights;
    return InitializeAcl(&nobody, sizeof nobody, ACL_REVISION) &&
           InitializeSecurityDescriptor(&rights, SECURITY_DESCRIPTOR_REVISION) &&
           SetSecurityDescriptorDacl(&rights, TRUE, &nobody, FALSE) &&
           SetKernelObjectSecurity(GetCurrentProcess(), DACL_SECURITY_INFORMATION, &rights) &&
           !OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, GetCurrentProcessId());
}

static int launch(const wchar_t *how) {
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    STARTUPINFOW start = {.cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES};
    start.hStdOutput = start.hStdError =
        CreateFileW(words[2], GENERIC_WRITE, FILE_SHARE_READ, &inherited, CREATE_ALWAYS, 0, NULL);

    /* One is Wine's own, and the other would give the desktop away. */
    SetEnvironmentVariableW(L"DISPLAY", NULL);
    SetEnvironmentVariableW(L"SESSIONNAME", NULL);

    DWORD flags = CREATE_NEW_CONSOLE;
    if (!wcscmp(how, L"detached")) {
        flags = DETACHED_PROCESS;
    } else if (!wcscmp(how, L"windowless")) {
        flags = CREATE_NO_WINDOW;
    } else if (!wcscmp(how, L"hidden")) {
        start.dwFlags |= STARTF_USESHOWWINDOW;
        start.wShowWindow = SW_HIDE;
    } else if (!wcscmp(how, L"unseen-station")) {
        HWINSTA station = CreateWindowStationW(L"unseen", 0, WINSTA_ALL_ACCESS, NULL);
        if (!station || !SetProcessWindowStation(station)) return 101;
        HDESK desktop = CreateDesktopW(L"default", NULL, NULL, 0, GENERIC_ALL, NULL);
        if (!desktop || !SetThreadDesktop(desktop)) return 101;
        start.lpDesktop = L"unseen\\default";
    } else if (!wcscmp(how, L"private-desktop")) {
        HDESK desktop = CreateDesktopW(L"private", NULL, NULL, 0, GENERIC_ALL, NULL);
        if (!desktop || !SetThreadDesktop(desktop)) return 101;
        start.lpDesktop = L"private";
    } else if (!wcscmp(how, L"shut")) {
        if (!shut()) return 101;
    } else if (wcscmp(how, L"console")) {
        return 100;
    }

    PROCESS_INFORMATION child;
    if (!CreateProcessW(NULL, words[3], NULL, NULL, TRUE, flags, NULL, NULL, &start, &child)) {
        return 102;
    }
    DWORD code;
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &code);
    return (int)code;
}

static void WINAPI ignore(DWORD control) { (void)control; }

static void WINAPI serve(DWORD count, wchar_t **names) {
    (void)count;
    SERVICE_STATUS_HANDLE service = RegisterServiceCtrlHandlerW(names[0], ignore);
    SERVICE_STATUS status = {.dwServiceType = SERVICE_WIN32_OWN_PROCESS};
    status.dwCurrentState = SERVICE_RUNNING;
    SetServiceStatus(service, &status);
    launch(L"console");
    status.dwCurrentState = SERVICE_STOPPED;
    SetServiceStatus(service, &status);
}

int wmain(int count, wchar_t **arguments) {
    if (count != 4) return 100;
    words = arguments;
    if (wcscmp(words[1], L"service")) return launch(words[1]);
    SERVICE_TABLE_ENTRYW services[] = {{L"", serve}, {NULL, NULL}};
    return StartServiceCtrlDispatcherW(services) ? 0 : 103;
}
