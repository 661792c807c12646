"""Runs bufd-opt from Bazel. docs/build-systems.md has the details."""

_WORKER = {
    "requires-worker-protocol": "json",
    "supports-multiplex-sandboxing": "1",
    "supports-multiplex-workers": "1",
    "supports-worker-cancellation": "1",
    "supports-workers": "1",
}

def _output_name(ctx, source):
    """Keeps a source's path within this package, so that equal base names do not clash."""
    package = ctx.label.package + "/" if ctx.label.package else ""
    path = source.short_path.replace("../", "external/")
    if path.startswith(package):
        path = path[len(package):]
    if ctx.attr.emit:
        stem = path[:-len(source.extension)]
        path = stem + ("json" if ctx.attr.emit == "json" else "mlir")
    return ctx.label.name + "/" + path

def _compile(ctx, source):
    output = ctx.actions.declare_file(_output_name(ctx, source))
    args = ctx.actions.args()

    # A worker gets only what is in the file, where a line is one argument.
    args.use_param_file("--flagfile=%s", use_always = True)
    args.set_param_file_format("multiline")
    args.add(source)
    args.add("-o", output)
    if ctx.attr.pipeline:
        args.add(ctx.attr.pipeline.replace("\n", " "), format = "--pass-pipeline=%s")
    if ctx.attr.emit:
        args.add(ctx.attr.emit, format = "--emit=%s")
    args.add_all(ctx.files.dialects, format_each = "--dialect-file=%s")
    if ctx.attr.fallback:
        args.add(ctx.executable.fallback, format = "--fallback=./%s")
    args.add_all(ctx.attr.flags)
    ctx.actions.run(
        executable = ctx.executable.compiler,
        arguments = ["--in-process", args],
        inputs = [source] + ctx.files.dialects,
        tools = [ctx.attr.fallback.files_to_run] if ctx.attr.fallback else [],
        outputs = [output],
        mnemonic = "BufdCompile",
        progress_message = "Compiling %s with bufd" % source.short_path,
        execution_requirements = _WORKER,
    )
    return output

def _bufd_compile_impl(ctx):
    return [DefaultInfo(files = depset([_compile(ctx, source) for source in ctx.files.srcs]))]

bufd_compile = rule(
    implementation = _bufd_compile_impl,
    doc = "Runs a pipeline on each source, giving NAME/SOURCE.",
    attrs = {
        "compiler": attr.label(
            default = Label("//:bin/bufd-opt"),
            allow_single_file = True,
            executable = True,
            cfg = "exec",
            doc = "The bufd-opt to run.",
        ),
        "dialects": attr.label_list(allow_files = [".json"], doc = "Dialect descriptions."),
        "emit": attr.string(values = ["", "mlir", "generic", "json"], doc = "As for --emit."),
        "fallback": attr.label(
            allow_files = True,
            executable = True,
            cfg = "exec",
            doc = "The tool for --fallback.",
        ),
        "flags": attr.string_list(doc = "Further arguments of bufd-opt."),
        "pipeline": attr.string(doc = "As for --pass-pipeline. It may span lines."),
        "srcs": attr.label_list(
            allow_files = [".mlir", ".mlirbc", ".json"],
            mandatory = True,
            doc = "Modules.",
        ),
    },
)
