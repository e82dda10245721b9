#include "analyzer/base/json.h"

#include <new>
#include <utility>
#include <vector>

// Homebrew's copy is not in a system folder, so our warnings would apply to it.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wshadow"
#include <simdjson.h>
#pragma GCC diagnostic pop

namespace od = simdjson::ondemand;

extern "C" [[noreturn]] void mem_exhausted(void);

// A container that is being walked. Only the iterators of its own kind are set.
struct JsonLevel {
    bool is_object = false, has_begun = false;
    simdjson::simdjson_result<od::object_iterator> member, members_end;
    simdjson::simdjson_result<od::array_iterator> element, elements_end;
};

struct JsonParser {
    od::parser parser;
    size_t deepest = JSON_DEEPEST;
    std::vector<JsonLevel> levels; // not on the stack, which is small on a worker thread
};

namespace {

Str text_of(std::string_view view) {
    return {view.data() != nullptr ? view.data() : "", view.size()};
}

std::string_view token_of(od::value &value) {
    std::string_view token = value.raw_json_token();
    while (!token.empty() && static_cast<unsigned char>(token.back()) <= ' ')
        token.remove_suffix(1);
    return token;
}

std::string_view inside_quotes(std::string_view token) {
    return token.substr(1, token.size() - 2);
}

// Keeps the escapes of a string that has a bad one, such as half an emoji.
Str string_of(od::value &value, std::string_view token) {
    std::string_view text = inside_quotes(token);
    std::string_view plain;
    if (text.find('\\') != std::string_view::npos &&
        value.get_string().get(plain) == simdjson::SUCCESS)
        text = plain;
    return text_of(text);
}

struct Walk {
    JsonVisit *visit;
    void *context;
    JsonWalk kind;
    size_t deepest;
    std::vector<JsonLevel> &levels;

    JsonStatus open(od::object &object, Str key) const {
        visit(context, JSON_OBJECT, key, {});
        JsonLevel &level = levels.emplace_back();
        level.is_object = true;
        level.member = object.begin();
        level.members_end = object.end();
        return JSON_OK;
    }

    JsonStatus open(od::array &array, Str key) const {
        visit(context, JSON_ARRAY, key, {});
        JsonLevel &level = levels.emplace_back();
        level.element = array.begin();
        level.elements_end = array.end();
        return JSON_OK;
    }

    JsonStatus close() const {
        visit(context, JSON_CLOSE, {}, {});
        levels.pop_back();
        return JSON_OK;
    }

    JsonStatus next_member(JsonLevel &level) const {
        if (std::exchange(level.has_begun, true))
            ++level.member;
        if (!(level.member != level.members_end))
            return close();
        auto member = *level.member;
        std::string_view name;
        od::value child;
        if (member.unescaped_key().get(name) != simdjson::SUCCESS ||
            member.value().get(child) != simdjson::SUCCESS)
            return JSON_BAD;
        return any(child, text_of(name));
    }

    JsonStatus next_element(JsonLevel &level) const {
        if (std::exchange(level.has_begun, true))
            ++level.element;
        if (!(level.element != level.elements_end))
            return close();
        od::value child;
        return (*level.element).get(child) == simdjson::SUCCESS ? any(child, {}) : JSON_BAD;
    }

    JsonStatus all(od::object &root) const {
        levels.clear();
        JsonStatus status = open(root, {});
        while (status == JSON_OK && !levels.empty())
            status =
                levels.back().is_object ? next_member(levels.back()) : next_element(levels.back());
        return status;
    }

    bool is_number(char first, std::string_view token) const {
        if (kind == JSON_WALK_SHALLOW)
            return first == '-' || (first >= '0' && first <= '9');
        return first != '\0' &&
               token.find_first_not_of("0123456789+-.eE") == std::string_view::npos;
    }

    JsonStatus any(od::value &value, Str key) const {
        if (levels.size() >= deepest)
            return JSON_TOO_DEEP;
        std::string_view token = token_of(value);
        char first = token.empty() ? '\0' : token.front();
        od::object object;
        od::array array;
        if (kind == JSON_WALK_SHALLOW && (first == '{' || first == '['))
            return JSON_OK;
        if (first == '{')
            return value.get_object().get(object) == simdjson::SUCCESS ? open(object, key)
                                                                       : JSON_BAD;
        if (first == '[')
            return value.get_array().get(array) == simdjson::SUCCESS ? open(array, key) : JSON_BAD;
        if (first == '"')
            visit(context, JSON_STRING, key,
                  kind == JSON_WALK_UNDECODED ? text_of(inside_quotes(token))
                                              : string_of(value, token));
        else if (token == "true" || token == "false")
            visit(context, JSON_BOOL, key, text_of(token));
        else if (token == "null")
            visit(context, JSON_NULL, key, text_of(token));
        else if (is_number(first, token))
            visit(context, JSON_NUMBER, key, text_of(token));
        else
            return JSON_BAD;
        return JSON_OK;
    }
};

} // namespace

JsonParser *json_parser_new(void) {
    auto *parser = new (std::nothrow) JsonParser();
    if (parser == nullptr)
        mem_exhausted();
    return parser;
}

void json_parser_allow_depth(JsonParser *parser, size_t deepest) {
    parser->deepest = deepest;
    if (parser->parser.allocate(0, deepest + 2) != simdjson::SUCCESS)
        mem_exhausted();
}

void json_parser_free(JsonParser *parser) {
    delete parser;
}

JsonStatus json_walk(JsonParser *parser, Str object, JsonWalk walk, JsonVisit *visit,
                     void *context) {
    od::document document;
    od::object root;
    simdjson::error_code error =
        parser->parser.iterate(object.p, object.n, object.n + JSON_PADDING).get(document);
    if (error == simdjson::MEMALLOC)
        mem_exhausted();
    if (error == simdjson::UTF8_ERROR)
        return JSON_NOT_UTF8;
    if (error != simdjson::SUCCESS || document.get_object().get(root) != simdjson::SUCCESS)
        return JSON_BAD;
    Walk walker{visit, context, walk, parser->deepest, parser->levels};
    if (JsonStatus status = walker.all(root); status != JSON_OK)
        return status;
    // There is a current location only while something is left unread.
    return document.current_location().error() == simdjson::OUT_OF_BOUNDS ? JSON_OK : JSON_BAD;
}

bool json_is_utf8(Str text) {
    return simdjson::validate_utf8(text.p, text.n);
}
