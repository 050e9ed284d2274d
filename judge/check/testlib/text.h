// gavel's testlib.h: the interface of the testlib library for checkers,
// interactors and input validators. Whatever it lacks fails to compile.
#pragma once
#define _TESTLIB_H_

#if defined(EJUDGE) || defined(CONTESTER) || defined(TESTSYS)
#error "gavel's testlib.h has no EJUDGE, CONTESTER or TESTSYS mode"
#endif

// Checkers rely on testlib to include these.
#include <algorithm>
#include <cctype>
#include <climits>
#include <cmath>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>
#include <iostream>
#include <iterator>
#include <limits>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include <fcntl.h>
#include <unistd.h>

#define LF ((char)10)
#define CR ((char)13)
#define TAB ((char)9)
#define SPACE ((char)' ')
#define EOFC (255)
#define NORETURN [[noreturn]]

template <class C> bool isEof(C c) { return c == EOFC; }
template <class C> bool isEoln(C c) { return c == LF || c == CR; }
template <class C> bool isBlanks(C c) { return isEoln(c) || c == SPACE || c == TAB; }

namespace testlib_ {
inline std::string print(const char* layout, ...) {
    va_list values, again;
    va_start(values, layout);
    va_copy(again, values);
    std::vector<char> text(std::max(0, std::vsnprintf(nullptr, 0, layout, values)) + 1);
    std::vsnprintf(text.data(), text.size(), layout, again);
    va_end(again);
    va_end(values);
    return text.data();
}
}  // namespace testlib_

// Templates, so that they are preferred to std::format.
template <class... Values> std::string format(const char* layout, Values&&... values) {
    return testlib_::print(layout, values...);
}
template <class... Values> std::string format(const std::string& layout, Values&&... values) {
    return testlib_::print(layout.c_str(), values...);
}

template <class T> std::string vtos(const T& value) {
    std::ostringstream text;
    text << value;
    return text.str();
}
template <class T> std::string toString(const T& value) { return vtos(value); }

inline std::string compress(const std::string& text) {
    std::string shown = text.size() <= 64 ? text : text.substr(0, 30) + "..." + text.substr(text.size() - 31);
    std::replace(shown.begin(), shown.end(), '\0', '~');
    return shown;
}

inline std::string englishEnding(int n) {
    int last = n % 10;
    if (n % 100 / 10 == 1 || last < 1 || last > 3) return "th";
    return last == 1 ? "st" : last == 2 ? "nd" : "rd";
}

inline std::string upperCase(std::string text) {
    for (char& c : text)
        if ('a' <= c && c <= 'z') c -= 'a' - 'A';
    return text;
}

inline std::string lowerCase(std::string text) {
    for (char& c : text)
        if ('A' <= c && c <= 'Z') c += 'a' - 'A';
    return text;
}

inline std::string trim(const std::string& text) {
    size_t first = text.find_first_not_of(" \t\r\n");
    return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(" \t\r\n") + 1 - first);
}

template <class Iterator, class Separator> std::string join(Iterator first, Iterator last, Separator separator) {
    std::ostringstream text;
    for (Iterator at = first; at != last; ++at) {
        if (at != first) text << separator;
        text << *at;
    }
    return text.str();
}
template <class Iterator> std::string join(Iterator first, Iterator last) { return join(first, last, ' '); }
template <class Items, class Separator> std::string join(const Items& items, Separator separator) {
    return join(items.begin(), items.end(), separator);
}
template <class Items> std::string join(const Items& items) { return join(items, ' '); }

// split keeps empty parts, and tokenize drops them.
inline std::vector<std::string> split(const std::string& text, const std::string& separators) {
    std::vector<std::string> parts(1);
    for (char c : text) {
        if (separators.find(c) == std::string::npos) parts.back() += c;
        else parts.emplace_back();
    }
    return parts;
}
inline std::vector<std::string> split(const std::string& text, char separator) {
    return split(text, std::string(1, separator));
}
template <class Separators> std::vector<std::string> tokenize(const std::string& text, Separators separators) {
    std::vector<std::string> parts = split(text, separators);
    parts.erase(std::remove(parts.begin(), parts.end(), std::string()), parts.end());
    return parts;
}

// doubleCompare allows an absolute or a relative error.
inline bool doubleCompare(double expected, double found, double error) {
    const double slack = 1e-15, infinite = 1e300;
    if (std::isnan(expected) || std::isnan(found)) return std::isnan(expected) && std::isnan(found);
    if (std::fabs(expected) > infinite || std::fabs(found) > infinite)
        return std::min(expected, found) > infinite || std::max(expected, found) < -infinite;
    error += slack;
    double a = expected * (1 - error), b = expected * (1 + error);
    return std::fabs(expected - found) <= error || (std::min(a, b) <= found && found <= std::max(a, b));
}

inline double doubleDelta(double expected, double found) {
    double distance = std::fabs(expected - found);
    return std::fabs(expected) > 1e-9 ? std::min(distance, distance / std::fabs(expected)) : distance;
}

namespace testlib_ {
// The last argument ranks the overloads: text first, then collections, then the rest.
inline std::string printed(const std::string& text, int) { return text; }
template <class Items> auto printed(const Items& items, int) -> decltype(items.begin(), std::string()) {
    return join(items);
}
template <class T> auto printed(const T& value, long) ->
    typename std::enable_if<std::is_arithmetic<T>::value, std::string>::type {
    return vtos(value);
}
}  // namespace testlib_

template <class... Values> void println(const Values&... values) {
    std::cout << join(std::vector<std::string>{testlib_::printed(values, 0)...}) << std::endl;
}
