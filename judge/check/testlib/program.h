
// The globals, and the calls that start and end a program.

namespace testlib_ {
struct Shared {
    InStream input, output, answer;
    random_t random;
};
inline Shared& shared() {
    static Shared only;
    return only;
}
}  // namespace testlib_

static InStream& inf = testlib_::shared().input;
static InStream& ouf = testlib_::shared().output;
static InStream& ans = testlib_::shared().answer;
static random_t& rnd = testlib_::shared().random;

template <class Iterator> void shuffle(Iterator first, Iterator last) { rnd.shuffle_(first, last); }

namespace testlib_ {
inline void openFile(InStream& stream, const char* path, bool isOutput) {
    stream.open_(std::fopen(path, "rb"), path, isOutput);
    stream.skipByteOrderMark_();
}
}  // namespace testlib_

inline void registerTestlibCmd(int argc, char* argv[]) {
    testlib_::run().role = testlib_::checker;
    if (argc < 4) testlib_::fail("Program must be run with the arguments: <input-file> <output-file> <answer-file>");
    testlib_::openFile(inf, argv[1], false);
    testlib_::openFile(ouf, argv[2], true);
    testlib_::openFile(ans, argv[3], false);
}

inline void registerInteraction(int argc, char* argv[]) {
    testlib_::run().role = testlib_::interactor;
    if (argc < 3) testlib_::fail("Program must be run with the arguments: <input-file> <output-file> [<answer-file>]");
    testlib_::openFile(inf, argv[1], false);
    tout.open(argv[2]);
    if (!tout) testlib_::fail("Cannot write to " + std::string(argv[2]));
    ouf.open_(stdin, "stdin", true);
    if (argc > 3) testlib_::openFile(ans, argv[3], false);
}

inline void registerValidation(int = 0, char** = nullptr) {
    testlib_::run().role = testlib_::inputValidator;
    inf.open_(stdin, "stdin", false);
    inf.strict = true;
}

[[noreturn]] inline void quit(TResult result, const std::string& message) {
    if (testlib_::run().role == testlib_::inputValidator) inf.quit(result, message);
    ouf.quit(result, message);
}
template <class... Values> [[noreturn]] void quitf(TResult result, const char* layout, Values&&... values) {
    quit(result, format(layout, values...));
}
template <class... Values> void quitif(bool condition, TResult result, const char* layout, Values&&... values) {
    if (condition) quitf(result, layout, values...);
}

[[noreturn]] inline void quitp(double points, const std::string& message = "") {
    if (!(points >= 0 && points <= 1e6)) testlib_::fail("Parameter 'points' must be between 0 and 1E6");
    std::string number = format("%.10f", points);
    number.erase(number.find_last_not_of('0') + 1);
    if (number.back() == '.') number += '0';
    quit(_points, number + " " + message);
}
template <class... Values> [[noreturn]] void quitp(double points, const char* layout, Values&&... values) {
    quitp(points, format(layout, values...));
}
[[noreturn]] inline void quitpi(const std::string& info, const std::string& message = "") {
    if (info.find(' ') != std::string::npos) testlib_::fail("Parameter 'points_info' can't contain spaces");
    quit(_points, "points_info=" + info + " " + message);
}

template <class T, class... Values>
[[noreturn]] void expectedButFound(TResult result, T expected, T found, const char* layout = "", Values&&... values) {
    std::string about = format(layout, values...);
    quit(result, about + (about.empty() ? "" : ": ") + "expected '" + compress(vtos(expected)) + "', but found '" +
                     compress(vtos(found)) + "'");
}

// ensure is also a method of the streams, so the macro expands to a name that both have.
inline void ensure_(bool condition, const char* message) {
    if (!condition) testlib_::fail(message);
}
#define ensure(condition) ensure_(bool(condition), "Condition failed: \"" #condition "\"")
template <class... Values> void ensuref(bool condition, const char* layout, Values&&... values) {
    quitif(!condition, _fail, layout, values...);
}
