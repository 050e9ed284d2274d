
// How a program ends: a line on standard error and an exit code.

#ifndef OK_EXIT_CODE
#define OK_EXIT_CODE 0
#endif
#ifndef WA_EXIT_CODE
#define WA_EXIT_CODE 1
#endif
#ifndef PE_EXIT_CODE
#define PE_EXIT_CODE 2
#endif
#ifndef FAIL_EXIT_CODE
#define FAIL_EXIT_CODE 3
#endif
#ifndef POINTS_EXIT_CODE
#define POINTS_EXIT_CODE 7
#endif
#ifndef UNEXPECTED_EOF_EXIT_CODE
#define UNEXPECTED_EOF_EXIT_CODE 8
#endif
#ifndef PC_BASE_EXIT_CODE
#define PC_BASE_EXIT_CODE 0
#endif

enum TResult : int { _ok, _wa, _pe, _fail, _dirt, _points, _unexpected_eof = 8, _partially = 16 };
#define _pc(share) (TResult(_partially + (share)))

namespace testlib_ {
enum Role { unregistered, checker, interactor, inputValidator };

struct Run {
    Role role = unregistered;
    bool mayReturn = false;  // from main, without a result
    std::string testCase;
    std::ofstream log;

    [[noreturn]] void end(TResult result, const std::string& message) {
        std::string prefix = "wrong output format ";
        int code = PE_EXIT_CODE;
        if (result == _ok) prefix = "ok ", code = OK_EXIT_CODE;
        else if (result == _wa) prefix = "wrong answer ", code = WA_EXIT_CODE;
        else if (result == _points) prefix = "points ", code = POINTS_EXIT_CODE;
#ifdef ENABLE_UNEXPECTED_EOF
        else if (result == _unexpected_eof) prefix = "unexpected eof ", code = UNEXPECTED_EOF_EXIT_CODE;
#endif
        else if (result >= _partially)
            prefix = format("partially correct (%d) ", result - _partially), code = PC_BASE_EXIT_CODE + result - _partially;
        else if (result != _pe && result != _dirt && result != _unexpected_eof) prefix = "FAIL ", code = FAIL_EXIT_CODE;

        std::fprintf(stderr, "%s%s%s\n", prefix.c_str(), trim(message).c_str(), result == _ok ? "" : testCase.c_str());
        log.close();
        std::cout.flush();
        std::fflush(nullptr);
        _exit(code);
    }

    ~Run() {
        if (role == checker && !mayReturn) end(_fail, "Checker must end with quit or quitf call.");
        if (role == inputValidator && !mayReturn) end(_fail, "Validator must end with readEof call.");
    }
};

// One for the whole program, however many of its files include this header.
inline Run& run() {
    static Run only;
    return only;
}

[[noreturn]] inline void fail(const std::string& message) { run().end(_fail, message); }
}  // namespace testlib_

static std::ofstream& tout = testlib_::run().log;

template <class... Values> void setName(const char*, Values&&...) {}
inline void disableFinalizeGuard() { testlib_::run().mayReturn = true; }
inline void setTestCase(int number) { testlib_::run().testCase = format(" (test case %d)", number); }
inline void unsetTestCase() { testlib_::run().testCase.clear(); }
