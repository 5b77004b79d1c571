# Contrasts, curves against a reference, and R's usual accessors for estimates.

#' @rdname model_contrast
#' @export
model_contrast <- function(rset, variables = NULL, ...) {
  options <- with_groups(list(...))
  if (!is.null(names(options[["values"]]))) options$values <- as.list(options[["values"]])
  call_python(checked(rset), "model_contrast", c(list(variables), options))
}

#' @rdname model_profile
#' @export
relative_to <- function(profile, reference, scale = "difference") {
  call_python(checked(profile, "rashomon_profile"), "relative_to", list(as.list(reference), scale))
}

#' @rdname model_profile
#' @export
with_band <- function(profile, simultaneous) {
  call_python(checked(profile, "rashomon_profile"), "with_band", list(simultaneous = simultaneous))
}

#' @rdname model_contrast
#' @export
rashomon_sentences <- function(x) checked(x, "rashomon_contrast")$drawing$sentences

#' @rdname model_contrast
#' @export
tidy.rashomon_contrast <- function(x, table = "estimates", ...) {
  refuse_other_level(x, list(...)$conf.level)
  frame <- as.data.frame(x, table = table)
  names(frame) <- sub("^(conf|std|p)_", "\\1.", names(frame))
  if (table == "estimates") cbind(term = term_names(x), frame) else frame
}

#' @rdname model_contrast
#' @export
confint.rashomon_contrast <- function(object, parm, level = object$info$band$level, ...) {
  refuse_other_level(with_intervals(object), level)
  limits <- as.matrix(object$tables$estimates[c("conf_low", "conf_high")])
  tails <- format(50 * c(1 - level, 1 + level), trim = TRUE, scientific = FALSE, digits = 3)
  dimnames(limits) <- list(term_names(object), paste(tails, "%"))
  if (missing(parm)) return(limits)
  if (is.character(parm)) parm <- vapply(as_utf8(parm), one_of, "", rownames(limits), "term")
  limits[parm, , drop = FALSE]
}

# coef() and vcov() share one scale, as tools that combine estimates expect.
#' @rdname model_contrast
#' @export
coef.rashomon_contrast <- function(object, ...) {
  estimates <- object$tables$estimates$estimate
  stats::setNames(if (is_ratio(object)) log(estimates) else estimates, linked_names(object))
}

#' @rdname model_contrast
#' @export
vcov.rashomon_contrast <- function(object, ...) {
  covariance <- as.matrix(with_intervals(object)$tables$covariance)
  dimnames(covariance) <- rep(list(linked_names(object)), 2)
  covariance
}

is_ratio <- function(x) identical(x$drawing$null_value, 1)

term_names <- function(x) x$drawing$terms

linked_names <- function(x) if (is_ratio(x)) paste0("log(", term_names(x), ")") else term_names(x)

with_intervals <- function(x) {
  if (is.null(why <- x$info$why_no_confidence)) return(x)
  fail("These contrasts have no confidence intervals: ", why, ".")
}

# Limits may allow for a jump in the curve, so the standard error alone does not give them.
refuse_other_level <- function(x, level) {
  if (is.null(level) || isTRUE(all.equal(level, x$info$band$level))) return(invisible())
  fail(
    "These intervals have the level ", x$info$band$level, ". Pass level = ", deparse(level),
    " to model_contrast()."
  )
}
