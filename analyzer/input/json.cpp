#include "analyzer/input/json.h"

#include <cstring>
#include <simdjson.h>

namespace od = simdjson::ondemand;

struct JsonPicker {
    struct Key {
        char text[32]; // with its closing quote
        size_t size;
        int slot;
    };
    const char *const *keys;
    size_t count;
    od::parser parser;
    // `log` writes its keys in the same order all through a run, so the last object predicts this
    // one.
    Key expected[64];
};

namespace {

JsonText text_of(std::string_view view) {
    return {view.data() != nullptr ? view.data() : "", view.size()};
}

std::string_view token_of(od::value &value) {
    std::string_view token = value.raw_json_token();
    while (!token.empty() && static_cast<unsigned char>(token.back()) <= ' ')
        token.remove_suffix(1);
    return token;
}

// Keeps the escapes of a string that has a bad one, such as half an emoji.
JsonText string_of(od::value &value, std::string_view token) {
    std::string_view text = token.substr(1, token.size() - 2);
    std::string_view plain;
    if (text.find('\\') != std::string_view::npos &&
        value.get_string().get(plain) == simdjson::SUCCESS)
        text = plain;
    return text_of(text);
}

JsonStatus open_object(od::parser &parser, JsonText text, od::document &document,
                       od::object &object) {
    simdjson::error_code error =
        parser.iterate(text.p, text.n, text.n + JSON_PADDING).get(document);
    if (error == simdjson::SUCCESS)
        error = document.get_object().get(object);
    return error == simdjson::SUCCESS      ? JSON_OK
           : error == simdjson::UTF8_ERROR ? JSON_NOT_UTF8
                                           : JSON_BAD;
}

// There is a current location only while something is left unread.
JsonStatus close_object(od::document &document) {
    return document.current_location().error() == simdjson::OUT_OF_BOUNDS ? JSON_OK : JSON_BAD;
}

struct Walk {
    JsonVisit *visit;
    void *context;

    JsonStatus members(od::object &object, JsonText key, int depth) const {
        visit(context, JSON_OBJECT, key, {});
        for (auto member : object) {
            std::string_view name;
            od::value child;
            if (member.unescaped_key().get(name) != simdjson::SUCCESS ||
                member.value().get(child) != simdjson::SUCCESS)
                return JSON_BAD;
            if (JsonStatus status = any(child, text_of(name), depth + 1); status != JSON_OK)
                return status;
        }
        visit(context, JSON_CLOSE, {}, {});
        return JSON_OK;
    }

    JsonStatus elements(od::array &array, JsonText key, int depth) const {
        visit(context, JSON_ARRAY, key, {});
        for (auto element : array) {
            od::value child;
            if (element.get(child) != simdjson::SUCCESS)
                return JSON_BAD;
            if (JsonStatus status = any(child, {}, depth + 1); status != JSON_OK)
                return status;
        }
        visit(context, JSON_CLOSE, {}, {});
        return JSON_OK;
    }

    JsonStatus any(od::value &value, JsonText key, int depth) const {
        if (depth > JSON_DEEPEST)
            return JSON_TOO_DEEP;
        std::string_view token = token_of(value);
        char first = token.empty() ? '\0' : token.front();
        od::object object;
        od::array array;
        if (first == '{')
            return value.get_object().get(object) == simdjson::SUCCESS ? members(object, key, depth)
                                                                       : JSON_BAD;
        if (first == '[')
            return value.get_array().get(array) == simdjson::SUCCESS ? elements(array, key, depth)
                                                                     : JSON_BAD;
        if (first == '"')
            visit(context, JSON_STRING, key, string_of(value, token));
        else if (token == "true" || token == "false")
            visit(context, JSON_BOOL, key, text_of(token));
        else if (token == "null")
            visit(context, JSON_NULL, key, text_of(token));
        else if (first != '\0' &&
                 token.find_first_not_of("0123456789+-.eE") == std::string_view::npos)
            visit(context, JSON_NUMBER, key, text_of(token));
        else
            return JSON_BAD;
        return JSON_OK;
    }
};

// `raw` is the key's text in the document, where at least JSON_PADDING bytes are readable.
int slot_of(JsonPicker &picker, size_t position, const char *raw) {
    JsonPicker::Key &key = picker.expected[position % std::size(picker.expected)];
    if (key.size != 0 && std::memcmp(key.text, raw, key.size) == 0)
        return key.slot;
    const void *quote = std::memchr(raw, '"', sizeof key.text);
    if (quote == nullptr)
        return -1;
    std::string_view name(raw, static_cast<size_t>(static_cast<const char *>(quote) - raw));
    std::memcpy(key.text, raw, sizeof key.text);
    key.size = name.size() + 1;
    key.slot = -1;
    for (size_t i = 0; i < picker.count; i++)
        if (name == picker.keys[i])
            key.slot = static_cast<int>(i);
    return key.slot;
}

} // namespace

JsonStatus json_walk(JsonText text, JsonVisit *visit, void *context) {
    static od::parser parser;
    od::document document;
    od::object object;
    JsonStatus status = open_object(parser, text, document, object);
    if (status == JSON_OK)
        status = Walk{visit, context}.members(object, {}, 1);
    return status == JSON_OK ? close_object(document) : status;
}

JsonPicker *json_picker_new(const char *const *keys) {
    auto *picker = new JsonPicker{keys, 0, od::parser(), {}};
    while (keys[picker->count] != nullptr)
        picker->count++;
    return picker;
}

void json_picker_free(JsonPicker *picker) {
    delete picker;
}

JsonStatus json_pick(JsonPicker *picker, JsonText text, JsonText *values) {
    std::memset(values, 0, picker->count * sizeof *values);
    od::document document;
    od::object object;
    if (JsonStatus status = open_object(picker->parser, text, document, object); status != JSON_OK)
        return status;
    size_t position = 0;
    for (auto member : object) {
        od::field field;
        if (std::move(member).get(field) != simdjson::SUCCESS)
            return JSON_BAD;
        int slot = slot_of(*picker, position++, field.key().raw());
        if (slot < 0)
            continue;
        std::string_view token = token_of(field.value());
        char first = token.empty() ? '\0' : token.front();
        if (first == '"')
            values[slot] = string_of(field.value(), token);
        else if (first == '-' || (first >= '0' && first <= '9'))
            values[slot] = text_of(token);
    }
    return close_object(document);
}
