\name{model_profile}
\alias{model_profile}
\alias{model_parts}
\alias{model_performance}
\alias{predict_profile}
\alias{predict_parts}
\alias{predict_profile.rashomon_set}
\alias{predict_parts.rashomon_set}
\alias{predict.rashomon_set}
\title{DALEX's verbs over a Rashomon set}
\description{
Given a set, each verb explains all its members on the same rows and grid. Given anything else, it
calls DALEX's function of that name, such as \code{DALEX::\link[DALEX]{model_profile}}.
}
\usage{
model_profile(explainer, ...)

model_parts(explainer, ...)

model_performance(explainer, ...)

predict_profile(explainer, ...)

predict_parts(explainer, ...)

\method{predict_profile}{rashomon_set}(explainer, new_observation, ...)

\method{predict_parts}{rashomon_set}(explainer, new_observation, ...)

\method{predict}{rashomon_set}(object, newdata = data, ..., data)
}
\arguments{
\item{explainer, object}{A \code{\link{rashomon_set}}.}
\item{new_observation, newdata, data}{A data frame, or \code{"train"}, \code{"test"} or
  \code{"all"}. The result's \code{row} holds its row names, or positions from 1.}
\item{...}{The arguments of the Python method, in its order. \code{NULL} stands for \code{None},
  and a named list for a dict.}
}
\details{
\describe{
\item{\code{model_profile}}{The members' curves, their mean and a band. \code{type} is
  \code{"partial"}, \code{"accumulated"} or \code{"conditional"}. Also \code{variables}
  (\code{list(c("a", "b"))} gives a surface), \code{N} (\code{NULL} for all rows), \code{data},
  \code{groups} (\code{list("sex", age = 50)} also cuts a number), \code{grid_points}, \code{variable_splits}, \code{variable_splits_type},
  \code{trim}, \code{span}, \code{random_state}, \code{verbose} and the options of the band
  below. Unlike in DALEX, the second argument is \code{type}, so write \code{variables =}.}
\item{\code{model_parts}}{Variable importance. \code{type} is \code{"variable_importance"},
  \code{"difference"}, \code{"ratio"}, \code{"impurity"} or \code{"shap"}. Also
  \code{loss_function}, \code{variables}, \code{variable_groups}, \code{N}, \code{B} and
  \code{data}.}
\item{\code{model_performance}}{Every model's metrics on \code{data}, by default the test rows.}
\item{\code{predict_profile}}{The curves of single rows. \code{variables}, \code{center} and the
  grid's options apply.}
\item{\code{predict_parts}}{SHAP values of single rows, against \code{N} rows of \code{data}.}
\item{\code{predict}}{The mean and range of the members' predictions.}
}
}
\section{Bands}{
\describe{
\item{\code{band = "auto"}}{The default: a confidence band for the true curve wherever one is
  possible, with the bootstrap band inside it.}
\item{\code{band = "total"}}{The confidence band alone. It is the band of the smoothed, corrected
  profile, widened where needed to hold the members' band, so it need not be symmetric.}
\item{\code{band = "bootstrap"}}{The models' disagreement: a band for the mean of the members, from
  \code{B = 2000} resamples of them. It is no confidence interval.}
\item{\code{band = "quantile"}, \code{band = "range"}}{The spread of the members' own curves.}
\item{\code{estimator = "corrected"}}{A smoothed curve, corrected with held-out residuals, with
  its own confidence band for the true curve. Leave out \code{band}. The members' curves and
  \code{best} stay uncorrected.}
\item{\code{simultaneous = TRUE}}{A confidence band that holds for a whole curve
  at once and not for each point. It does not hold for all of a figure's curves together.}
\item{\code{level = 0.95}}{The band's level.}
}
A confidence band needs \code{type = "partial"}, or \code{"accumulated"} without \code{span}, single
variables, and \code{data = "all"},
\code{"train"} or \code{"test"}. It uses every row if the set has cross-validation models, and
otherwise the test rows alone. Rows count as independent unless \code{split_by} was given.
\code{summary}, \code{plot} and \code{\link{rashomon_caption}} name the band. The summary's
\code{p_flat} tests that the true curve is flat. \code{\link{relative_to}} compares a curve with a
reference.
}
\examples{
\donttest{
rset <- rashomon_automl(airquality, Ozone ~ ., max_models = 3, random_state = 1)
total <- model_profile(rset, variables = "Temp", band = "total")
corrected <- model_profile(rset, variables = "Temp", estimator = "corrected")
plot(total, corrected)
}
}
\value{A \code{\link{rashomon_result}}.}
