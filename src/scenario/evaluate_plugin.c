// Expectations about a plugin: its last call, its files and its requests.
#include "base/json.h"
#include "sandbox/files.h"
#include "scenario/evaluate.h"

#include <stdlib.h>

static bool number_fits(const Node *wanted, const json_t *actual) {
    int64_t whole;
    char *end;
    if (json_is_integer(actual) && text_to_integer(node_text(wanted), &whole))
        return whole == json_integer_value(actual);
    return strtod(wanted->text, &end) == json_number_value(actual) && wanted->count && !*end;
}

// A scalar is read as whatever the output has there; only a string may be quoted.
static bool scalar_fits(const Node *wanted, const json_t *actual) {
    if (json_is_string(actual)) return bytes_equal(node_text(wanted), json_bytes(actual));
    if (!wanted->plain) return false;
    if (json_is_number(actual)) return number_fits(wanted, actual);
    if (json_is_boolean(actual))
        return text_equal_folded(node_text(wanted), json_is_true(actual) ? "true" : "false");
    return json_is_null(actual) && node_is_null(wanted);
}

// Leaves in `path` the place of the first thing that does not fit.
static const Node *first_misfit(const Node *wanted, const json_t *actual, Buffer *path) {
    if (wanted->kind == NODE_SCALAR) return actual && scalar_fits(wanted, actual) ? NULL : wanted;
    bool is_map = wanted->kind == NODE_MAP;
    if (is_map ? !json_is_object(actual)
               : !json_is_array(actual) || json_array_size(actual) != wanted->count)
        return wanted;
    for (size_t i = is_map, length = path->size; i < wanted->count;
         i += 1 + is_map, path->size = length) {
        const Node *child = &wanted->children[i];
        if (is_map)
            buffer_printf(path, ".%s", child[-1].text);
        else
            buffer_printf(path, "[%zu]", i);
        const Node *misfit = first_misfit(
            child, is_map ? json_object_get(actual, child[-1].text) : json_array_get(actual, i),
            path);
        if (misfit) return misfit;
    }
    return NULL;
}

static void evaluate_json(Evaluation *evaluation, const Node *wanted, Bytes output) {
    json_t *actual = json_parse(output, NULL),
           *spelt = wanted->kind == NODE_SCALAR ? json_parse(node_text(wanted), NULL) : NULL;
    Buffer path = {0};
    const Node *misfit =
        actual && spelt && json_equal(actual, spelt) ? NULL : first_misfit(wanted, actual, &path);
    if (misfit && mismatch(evaluation, "json")) {
        Label what = misfit->kind == NODE_SCALAR ? text_label(node_text(misfit))
                     : misfit->kind == NODE_MAP  ? label_printf("an object")
                                                 : label_printf("a list of %zu", misfit->count);
        buffer_printf(evaluation->why, "%s at $%s, got %s%.*s", what.text, buffer_text(&path),
                      actual ? "" : "what is not JSON: ", BYTES_FORMAT(bytes_first(output, 2000)));
    }
    buffer_free(&path);
    json_decref(spelt);
    json_decref(actual);
}

static Bytes present(Bytes bytes) { return bytes.size ? bytes : bytes_of(""); }

static void evaluate_ending(Evaluation *evaluation, const Outcome *outcome) {
    const Expectation *wanted = evaluation->wanted;

    bool exit_fits = wanted->exit == UNSET || (uint32_t)wanted->exit == outcome->exit;
    bool error_fits =
        !wanted->error.data ||
        (wanted->error.size ? bytes_contain(outcome->error, wanted->error) : !outcome->error.size);

    if (!exit_fits) compare_number(evaluation, "exit", wanted->exit, (int32_t)outcome->exit);
    if (!error_fits) compare_bytes(evaluation, "error", wanted->error, present(outcome->error));
    // Naming the code or the text owns up to the failure. A trap has neither.
    bool named = (wanted->exit != UNSET && outcome->exit) || wanted->error.size;
    if (named && (outcome->ending == ENDING_RETURNED || outcome->ending == ENDING_EXITED))
        evaluation->runner->claimed |= ONLY(VERDICT_GUEST_FAULT);
}

static void evaluate_requests(Evaluation *evaluation, const RequestsExpectation *wanted) {
    const Ledger *ledger = &evaluation->runner->ledger;
    Buffer urls = {0};
    const char *const *listed = wanted->urls.items;
    for (size_t i = 0; i < wanted->urls.count; i++) buffer_printf(&urls, "%s\n", listed[i]);
    if (wanted->urls.given)
        compare_bytes(evaluation, "requests", present(buffer_bytes(&urls)),
                      present(buffer_bytes(&ledger->requests)));
    else
        compare_number(evaluation, "requests", wanted->count, (int64_t)ledger->request_count);
    buffer_free(&urls);
}

void evaluate_plugin(Evaluation *evaluation) {
    const Expectation *wanted = evaluation->wanted;
    PluginRun *run = &evaluation->runner->lanes[ROLE_GUEST]->plugin;
    Sandbox *sandbox = &run->box.sandbox;
    const Outcome *outcome = &sandbox->outcome;
    evaluate_text(evaluation, outcome->output, "the output");
    if (wanted->output.data)
        compare_bytes(evaluation, "output", wanted->output, present(outcome->output));
    if (wanted->json) evaluate_json(evaluation, wanted->json, outcome->output);
    evaluate_ending(evaluation, outcome);
    if (wanted->requests) evaluate_requests(evaluation, wanted->requests);
    compare_number(evaluation, "denied", wanted->denied, (int64_t)sandbox->denials);
    EACH_IN(Pair, file, wanted->files) {
        Buffer contents = {0};
        bool exists = files_read(sandbox->files, (const char *)file->key.data, &contents);
        compare_bytes(evaluation, label_printf("file %s", text_label(file->key).text).text,
                      file->value, exists ? present(buffer_bytes(&contents)) : (Bytes){0});
        buffer_free(&contents);
    }
}
