
// InStream reads the input, the output or the answer. Only a flaw in the output
// is the submission's; in the others it is the jury's failure.
struct InStream {
    bool strict = false;  // white space must be read explicitly

    InStream() = default;
    InStream(const InStream&) = delete;

    void open_(std::FILE* from, const std::string& itsName, bool isOutput) {
        file = from, name = itsName, submitted = isOutput;
        if (!file) quit(_pe, "Cannot open " + name);
    }

    [[noreturn]] void quit(TResult result, const std::string& message) {
        if (!submitted && result != _fail) testlib_::fail(message + " (" + name + ")");
        bool earns = result == _ok || result == _points || result >= _partially;
        if (earns && testlib_::run().role != testlib_::interactor && !seekEof())
            testlib_::run().end(_dirt, "Extra information in the output file");
        testlib_::run().end(result, message);
    }
    template <class... Values> [[noreturn]] void quitf(TResult result, const char* layout, Values&&... values) {
        quit(result, format(layout, values...));
    }
    template <class... Values> void quitif(bool condition, TResult result, const char* layout, Values&&... values) {
        if (condition) quitf(result, layout, values...);
    }
    template <class... Values> void ensuref(bool condition, const char* layout, Values&&... values) {
        quitif(!condition, _wa, layout, values...);
    }
    void ensure_(bool condition, const char* message) {
        if (!condition) quit(_wa, message);
    }

    char curChar() { return char(peek()); }
    char nextChar() { return char(get()); }
    char readChar() { return nextChar(); }
    char readChar(char expected) {
        char found = nextChar();
        if (found != expected) quitf(_pe, "Unexpected character '%c', but '%c' expected", found, expected);
        return found;
    }
    char readSpace() { return readChar(' '); }
    void skipChar() { get(); }
    void unreadChar(char c) { unread.push_back((unsigned char)c); }
    void skipBlanks() {
        while (isBlanks(peek())) get();
    }

    bool eof() { return peek() == EOF; }
    bool seekEof() { return skipBlanks(), eof(); }
    void readEof() {
        if (!eof()) quit(_pe, "Expected EOF");
        if (testlib_::run().role == testlib_::inputValidator) disableFinalizeGuard();
    }

    // eoln consumes the end of a line, if that comes next.
    bool eoln() {
        if (strict) return take(LF);
        if (!take(CR)) return take(LF) || eof();
        return take(LF) || (unreadChar(CR), false);
    }
    bool seekEoln() {
        while (take(SPACE) || take(TAB)) {}
        return eoln();
    }
    void readEoln() {
        if (!eoln()) quit(_pe, "Expected EOLN");
    }
    void nextLine() { readLine(); }

#define TESTLIB_NAME_ const std::string& variable = ""
    std::string readWord() { return word("token"); }
    std::string readWord(const pattern& p, TESTLIB_NAME_) { return matching(readWord(), p, "Token", variable); }
    std::string readWord(const std::string& p, TESTLIB_NAME_) { return readWord(pattern(p), variable); }

    std::string readLine() {
        std::string line;
        while (peek() != LF && !eof()) {
            int c = get();
            if (c != CR) line += char(c);
            else if (strict) quit(_pe, "Expected EOLN");
        }
        if (strict) readEoln();
        else eoln();
        return line;
    }
    std::string readLine(const pattern& p, TESTLIB_NAME_) { return matching(readLine(), p, "Line", variable); }
    std::string readLine(const std::string& p, TESTLIB_NAME_) { return readLine(pattern(p), variable); }

    int readInt() { return int(integer(word("int32"), "int32", "2147483647", "2147483648")); }
    int readInt(int least, int most, TESTLIB_NAME_) { return within(readInt(), least, most, variable); }

    long long toLong_(const std::string& text) { return integer(text, "int64", "9223372036854775807", "9223372036854775808"); }
    long long readLong() { return toLong_(word("int64")); }
    long long readLong(long long least, long long most, TESTLIB_NAME_) { return within(readLong(), least, most, variable); }
    template <class T, class = typename std::enable_if<std::is_same<T, unsigned long long>::value>::type>
    T readLong(T least, T most, TESTLIB_NAME_) { return readUnsignedLong(least, most, variable); }

    unsigned long long readUnsignedLong() { return integer(word("uint64"), "uint64", "18446744073709551615", ""); }
    unsigned long long readUnsignedLong(unsigned long long least, unsigned long long most, TESTLIB_NAME_) {
        return within(readUnsignedLong(), least, most, variable);
    }

    double toDouble_(const std::string& text) {
        char* rest;
        double value = std::strtod(text.c_str(), &rest);
        if (text.empty() || *rest || text.find_first_not_of("0123456789+-.eE") != std::string::npos) unexpected("double", text);
        return value;
    }
    double readDouble() { return toDouble_(word("double")); }
    double readDouble(double least, double most, TESTLIB_NAME_) { return within(readDouble(), least, most, variable); }

    double readStrictDouble(double least, double most, int fewestDecimals, int mostDecimals, TESTLIB_NAME_) {
        static const pattern plain("-?0|-?[1-9][0-9]*|-?0.[0-9]+|-?[1-9][0-9]*.[0-9]+");
        std::string text = word("strict double");
        size_t point = text.find('.');
        int decimals = point == std::string::npos ? 0 : int(text.size() - point - 1);
        double value = std::strtod(text.c_str(), nullptr);
        if (!plain.matches(text) || decimals < fewestDecimals || decimals > mostDecimals || (value == 0 && text[0] == '-'))
            unexpected("strict double", text);
        return within(value, least, most, variable);
    }
#undef TESTLIB_NAME_

    // Other names for the above, and the forms that read into a string or read many.
#define TESTLIB_ALIAS_(Type, alias, read) \
    template <class... Values> Type alias(const Values&... values) { return read(values...); }
#define TESTLIB_INTO_(into, read) \
    template <class... Values> void into(std::string& text, const Values&... values) { text = read(values...); }
#define TESTLIB_MANY_(Type, many, read, spaced)                                           \
    template <class... Values> std::vector<Type> many(int count, const Values&... values) { \
        if (count < 0) quit(_fail, #many ": size should be non-negative.");               \
        std::vector<Type> items;                                                          \
        for (int i = 0; i < count; i++) {                                                 \
            if (spaced && strict && i > 0) readSpace();                                   \
            items.push_back(read(values...));                                             \
        }                                                                                 \
        return items;                                                                     \
    }
    TESTLIB_ALIAS_(std::string, readToken, readWord)
    TESTLIB_ALIAS_(std::string, readString, readLine)
    TESTLIB_ALIAS_(int, readInteger, readInt)
    TESTLIB_ALIAS_(double, readReal, readDouble)
    TESTLIB_ALIAS_(double, readStrictReal, readStrictDouble)
    TESTLIB_INTO_(readWordTo, readWord)
    TESTLIB_INTO_(readTokenTo, readWord)
    TESTLIB_INTO_(readLineTo, readLine)
    TESTLIB_INTO_(readStringTo, readLine)
    TESTLIB_MANY_(std::string, readWords, readWord, true)
    TESTLIB_MANY_(std::string, readTokens, readWord, true)
    TESTLIB_MANY_(std::string, readLines, readLine, false)
    TESTLIB_MANY_(std::string, readStrings, readLine, false)
    TESTLIB_MANY_(int, readInts, readInt, true)
    TESTLIB_MANY_(int, readIntegers, readInt, true)
    TESTLIB_MANY_(long long, readLongs, readLong, true)
    TESTLIB_MANY_(unsigned long long, readUnsignedLongs, readUnsignedLong, true)
    TESTLIB_MANY_(double, readDoubles, readDouble, true)
    TESTLIB_MANY_(double, readReals, readDouble, true)
    TESTLIB_MANY_(double, readStrictDoubles, readStrictDouble, true)
    TESTLIB_MANY_(double, readStrictReals, readStrictDouble, true)
#undef TESTLIB_ALIAS_
#undef TESTLIB_INTO_
#undef TESTLIB_MANY_

    void skipByteOrderMark_() {
        if (!take(0xEF)) return;
        if (take(0xBB)) {
            if (take(0xBF)) return;
            unread.push_back(0xBB);
        }
        unread.push_back(0xEF);
    }

private:
    std::FILE* file = nullptr;
    std::string name;
    bool submitted = false;
    std::vector<int> unread;

    // Nothing is read ahead of need, or an interactor would wait for ever.
    int peek() {
        if (!file) testlib_::fail("A stream that was never opened is read; is a register call missing?");
        if (unread.empty()) unread.push_back(getc_unlocked(file));
        return unread.back();
    }
    int get() {
        int c = peek();
        if (c != EOF) unread.pop_back();
        return c;
    }
    bool take(int c) { return peek() == c && (get(), true); }

    [[noreturn]] void unexpected(const char* kind, const std::string& found) {
        quitf(_pe, "Expected %s, but \"%s\" found", kind, compress(found).c_str());
    }

    std::string word(const char* kind) {
        const size_t longest = 32 << 20;
        if (!strict) skipBlanks();
        if (eof()) quitf(_unexpected_eof, "Unexpected end of file - %s expected", kind);
        if (isBlanks(peek())) quitf(_pe, "Unexpected white-space - %s expected", kind);
        std::string text;
        while (!eof() && !isBlanks(peek())) {
            text += char(get());
            if (text.size() > longest) unexpected("a token of at most 32 MiB", text);
        }
        return text;
    }

    // An integer has one spelling: no plus, no leading zero and no "-0".
    unsigned long long integer(const std::string& text, const char* kind, const char* mostPositive, const char* mostNegative) {
        bool negative = text[0] == '-';
        const char *digits = text.c_str() + negative, *bound = negative ? mostNegative : mostPositive;
        size_t size = text.size() - negative, room = std::strlen(bound);
        if (size == 0 || std::strspn(digits, "0123456789") != size || (digits[0] == '0' && text.size() > 1) ||
            size > room || (size == room && std::strcmp(digits, bound) > 0))
            unexpected(kind, text);
        return std::strtoull(text.c_str(), nullptr, 10);
    }

    static std::string called(const std::string& variable) {
        return variable.empty() ? " " : " parameter [name=" + variable + "] equals to ";
    }

    template <class T> T within(T value, T least, T most, const std::string& variable) {
        if (value < least || value > most)
            quit(_wa, (std::is_integral<T>::value ? "Integer" : "Double") + called(variable) + vtos(value) +
                          " violates the range [" + vtos(least) + ", " + vtos(most) + "]");
        return value;
    }

    std::string matching(const std::string& text, const pattern& p, const char* kind, const std::string& variable) {
        if (!p.matches(text))
            quit(_wa, kind + called(variable) + '"' + compress(text) + "\" doesn't correspond to pattern \"" + p.src() + '"');
        return text;
    }
};

inline long long stringToLongLong(InStream& stream, const std::string& text) { return stream.toLong_(text); }
inline double stringToDouble(InStream& stream, const std::string& text) { return stream.toDouble_(text); }
