\name{model_contrast}
\alias{model_contrast}
\alias{relative_to}
\alias{with_band}
\alias{rashomon_sentences}
\alias{tidy.rashomon_contrast}
\alias{confint.rashomon_contrast}
\alias{coef.rashomon_contrast}
\alias{vcov.rashomon_contrast}
\title{Adjusted differences, ratios and odds ratios}
\description{
\code{model_contrast} compares the mean outcome when every row is given one value of a variable with
that when every row is given a reference. Held-out rows correct it for the models' bias, and give
its interval. It is an adjusted association, and need not be causal.

\code{relative_to} compares a whole profile with its height at a reference. \code{with_band} gives a
profile a simultaneous or a pointwise band, without computing it again.
}
\usage{
model_contrast(rset, variables = NULL, ...)

relative_to(profile, reference, scale = "difference")

with_band(profile, simultaneous)

rashomon_sentences(x)

\method{tidy}{rashomon_contrast}(x, table = "estimates", ...)

\method{confint}{rashomon_contrast}(object, parm, level = object$info$band$level, ...)

\method{coef}{rashomon_contrast}(object, ...)

\method{vcov}{rashomon_contrast}(object, ...)
}
\arguments{
\item{rset}{A \code{\link{rashomon_set}}.}
\item{variables}{Names. By default those in \code{values}, or else all but the groups' own.}
\item{...}{For \code{model_contrast}, the options below, and \code{N}, \code{random_state} and
  \code{verbose}.}
\item{profile}{A result of \code{\link{model_profile}}.}
\item{simultaneous}{Whether the band is to hold for a whole curve at once.}
\item{reference}{A value by variable, as in \code{list(age = 40, sex = "female")}. Other variables
  are left out.}
\item{scale}{\code{"difference"}, \code{"ratio"} or \code{"odds_ratio"}.}
\item{x, object}{A result of \code{model_contrast}.}
\item{table}{\code{"estimates"}, \code{"differences"} between groups, or \code{"models"}.}
\item{parm}{Terms, by name or position.}
\item{level}{That of the result. For another, call \code{model_contrast} again.}
}
\section{Options}{
\describe{
\item{\code{values}}{\code{list(age = c(40, 60))} is 60 against 40, and more values each stand
  against the first. A single level is the reference of all others. By default each level stands
  against the first, and a number's upper quartile against its lower.}
\item{\code{scale = "difference"}}{\code{"ratio"} needs probabilities or a target that is never
  negative, and \code{"odds_ratio"} probabilities.}
\item{\code{groups}}{Variables whose groups of rows each get a contrast. \code{list("sex", age = 50)}
  also cuts a number.}
\item{\code{level = 0.95}}{Of the confidence intervals.}
}
}
\value{
\code{model_contrast} and \code{relative_to} give a \code{\link{rashomon_result}}; \code{plot} draws
contrasts as a forest plot. \code{rashomon_sentences} gives a sentence for each contrast and each
difference between groups. \code{tidy} has these columns:
\item{term, variable, reference, value}{What is compared, with \code{group} and \code{class} where
  they apply.}
\item{estimate, conf.low, conf.high}{The contrast and its confidence limits, as in \code{confint}.}
\item{std.error}{For ratios and odds ratios, of the logarithm. \code{coef} and \code{vcov} are then
  on the log scale too.}
\item{p.value}{Two-sided, and not adjusted for multiple comparisons.}
\item{members_low, members_high, best}{The range of the models' own contrasts, which is no
  confidence interval, and the best model's.}
\item{reason}{Why the rows cannot inform a contrast, whose estimate is then \code{NA}.}
}
\examples{
\donttest{
rset <- rashomon_automl(titanic_imputed, "survived", backend = "fast", random_state = 1)
contrast <- model_contrast(rset, values = list(age = c(20, 50)), groups = "gender")
rashomon_sentences(contrast)
tidy(contrast, "differences")
plot(contrast)
plot(relative_to(model_profile(rset, variables = "age"), list(age = 30), "odds_ratio"))
}
}
