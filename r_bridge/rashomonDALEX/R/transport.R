# Calls into Python and back. Both hosts carry the same bytes: only `serve` differs.

bridge <- new.env(parent = emptyenv())
bridge$functions <- new.env(parent = emptyenv())
bridge$n_functions <- 0
bridge$held_sets <- character()
bridge$dropped_sets <- list()
bridge$functions$read_model <- function(...) read_model(...)

use_transport <- function(serve) {
  bridge$serve <- serve
  invisible()
}

# Calls the method `name` of a set or a result, or the package's function if `owner` is NULL.
# `backup` goes to `adopt_set` if the reply is a set.
call_python <- function(owner, name, arguments = list(), backup = NULL) {
  force(arguments)
  keep_random_seed()
  if (inherits(owner, "rashomon_set") && !set_key(owner) %in% bridge$held_sets) rebuild_set(owner)
  is_named <- nzchar(rlang::names2(arguments))
  request <- list(
    owner = owner, name = name, arguments = unname(arguments[!is_named]),
    named = if (any(is_named)) arguments[is_named], is_quiet = isTRUE(getOption("knitr.in.progress"))
  )
  request <- plain(request, on_function = lend_function)
  if (is.null(bridge$serve)) use_transport(reticulate_transport())
  dropped <- bridge$dropped_sets
  bridge$dropped_sets <- list()
  bridge$held_sets <- setdiff(bridge$held_sets, unlist(dropped))
  request$dropped <- dropped
  reply <- unserialize(bridge$serve(to_bytes(request), answer_python))

  rm(list = reply$dropped, envir = bridge$functions)
  of_models <- bridge$warnings
  bridge$warnings <- NULL
  for (text in of_models) warning(text, call. = FALSE)
  for (text in reply$warnings) warning(warningCondition(text, class = "rashomon_warning"))
  if (isTRUE(reply$interrupted)) rlang::interrupt()
  if (!is.null(reply$error)) fail(reply$error$message, type = reply$error$type)
  if (inherits(reply$value, "rashomon_set")) adopt_set(reply$value, backup) else reply$value
}

# Puts R's generator back when the calling function ends. Even predictions may draw from it.
keep_random_seed <- function(frame = parent.frame()) {
  seed <- globalenv()$.Random.seed
  restore <- function() rlang::env_bind(globalenv(), .Random.seed = seed %||% rlang::zap())
  do.call(on.exit, list(as.call(list(restore)), add = TRUE), envir = frame)
}

fail <- function(..., type = "InputError") {
  classes <- c(
    InputError = "rashomon_input_error", ModelError = "rashomon_model_error",
    ServerError = "rashomon_server_error"
  )
  class <- c(unname(classes[names(classes) == type]), "rashomon_error")
  stop(errorCondition(paste0(...), class = class))
}

lend_function <- function(f) {
  bridge$n_functions <- bridge$n_functions + 1
  key <- paste0("f", bridge$n_functions)
  bridge$functions[[key]] <- f
  fields <- list(
    key = key, name = attr(f, "loss_name") %||% "loss",
    takes_weights = isTRUE(attr(f, "takes_weights"))
  )
  structure(plain(fields), class = "r_function")
}

# A list from which Python makes the object that `class` names.
lend <- function(fields, class) {
  already_plain(structure(plain(fields, on_function = lend_function), class = class))
}

# R must never jump over Python's frames, so errors and interrupts go back as data,
# and warnings wait until the call has ended.
answer_python <- function(message) {
  to_bytes(tryCatch(
    {
      request <- unserialize(message)
      value <- withCallingHandlers(
        do.call(bridge$functions[[request$key]], c(request$arguments, request$named)),
        warning = keep_warning
      )
      list(value = plain(value, on_function = lend_function))
    },
    error = function(error) plain(list(error = error_text(error))),
    interrupt = function(interrupt) list(interrupted = TRUE)
  ))
}

# tidymodels colours its messages in a terminal.
error_text <- function(error) gsub("\033\\[[0-9;]*m", "", conditionMessage(error))

keep_warning <- function(warning) {
  bridge$warnings <- union(bridge$warnings, conditionMessage(warning))
  tryInvokeRestart("muffleWarning")
}
