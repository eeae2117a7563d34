# Fits prcomp to the request in a folder, and leaves the reply there. Each field is a file:
# NAME.numbers holds little-endian doubles, and NAME.texts holds UTF-8 strings, each ended by NUL.
local({
  folder <- Sys.getenv("PRCOMP_EXCHANGE")
  place <- function(name, kind) file.path(folder, paste0(name, ".", kind))
  file.create(place("started", "texts"))
  for (locale in c("C.UTF-8", "en_US.UTF-8")) {
    if (!l10n_info()[["UTF-8"]]) suppressWarnings(Sys.setlocale("LC_CTYPE", locale))
  }

  numbers <- function(name) {
    path <- place(name, "numbers")
    if (file.exists(path)) readBin(path, "double", file.size(path) / 8, endian = "little")
  }
  texts <- function(name) {
    path <- place(name, "texts")
    if (!file.exists(path)) return(NULL)
    bytes <- readBin(path, "raw", file.size(path))
    found <- readBin(bytes, "character", sum(bytes == 0))
    Encoding(found) <- "UTF-8"
    found
  }
  send_numbers <- function(name, values) {
    connection <- file(place(name, "numbers"), "wb")
    on.exit(close(connection))
    values <- as.matrix(values)
    for (j in seq_len(ncol(values))) writeBin(as.double(values[, j]), connection, endian = "little")
  }
  send_texts <- function(name, values) {
    writeBin(enc2utf8(values), place(name, "texts"), useBytes = TRUE)
  }

  # The formula comes as a flat list of brackets, names and numbers, and is never parsed.
  rebuilt_formula <- function(renamed) {
    kinds <- texts("kinds")
    words <- texts("words")
    keywords <- texts("keywords")
    values <- numbers("values")
    open <- list(list())
    starts <- integer()
    for (i in seq_along(kinds)) {
      if (kinds[i] == "OPEN") {
        open <- c(list(list()), open)
        starts <- c(i, starts)
        next
      }
      is_column <- length(open[[1]]) > 0 && words[i] != "." && words[i] %in% names(renamed)
      part <- list(switch(kinds[i],
        CLOSE = as.call(open[[1]]),
        SYM = as.name(if (is_column) renamed[[words[i]]] else words[i]),
        LGL = as.logical(values[i]),
        # Never an integer: R's formula method fails on a term such as log(a, 2L).
        values[i]
      ))
      names(part) <- keywords[i]
      if (kinds[i] == "CLOSE") {
        names(part) <- keywords[starts[1]]
        open <- open[-1]
        starts <- starts[-1]
      }
      open[[1]] <- c(open[[1]], part)
    }
    stats::as.formula(open[[1]][[1]], env = asNamespace("stats"))
  }

  fitted <- function() {
    x <- numbers("x")
    dim(x) <- numbers("shape")
    colnames(x) <- texts("columns")
    switch_or_vector <- function(name) {
      given <- numbers(name)
      if (is.null(given)) as.logical(numbers(paste0("is_", name))) else given
    }
    arguments <- list(
      retx = as.logical(numbers("retx")),
      center = switch_or_vector("center"),
      scale. = switch_or_vector("scale")
    )
    arguments$tol <- numbers("tol")
    arguments$rank. <- numbers("rank")
    rows <- numbers("subset")
    action <- texts("na_action")
    if (!is.null(action)) {
      action <- switch(action, fail = stats::na.fail, omit = stats::na.omit, exclude = stats::na.exclude)
    }

    if (is.null(texts("kinds"))) {
      if (!is.null(rows)) x <- x[rows, , drop = FALSE]
      if (!is.null(action)) x <- action(x)
      fit <- do.call(stats::prcomp, c(list(quote(x)), arguments))
      fit$na.action <- attr(x, "na.action")
      fit$x <- if (!is.null(fit$x)) stats::napredict(fit$na.action, fit$x)
      return(fit)
    }
    # R's formula method fails on names with spaces, so they are mended as read.csv would.
    renamed <- stats::setNames(make.names(colnames(x), unique = TRUE), colnames(x))
    data <- stats::setNames(as.data.frame(x), renamed)
    arguments$subset <- rows
    arguments$na.action <- action
    do.call(stats::prcomp, c(list(rebuilt_formula(renamed), data = quote(data)), arguments))
  }

  failure <- tryCatch(
    {
      fit <- suppressWarnings(fitted())
      for (name in c("sdev", "rotation", "center", "scale", "x", "na.action")) {
        if (is.numeric(fit[[name]])) send_numbers(paste0("r_", name), unclass(fit[[name]]))
      }
      send_numbers("r_shape", dim(fit$rotation))
      options(width = numbers("width"))
      send_texts("r_print", utils::capture.output(print(fit)))
      send_texts("r_summary", utils::capture.output(print(summary(fit))))
      ""
    },
    error = conditionMessage
  )
  send_texts("r_done", c(paste(R.version$major, R.version$minor, sep = "."), La_version(), failure))
})
