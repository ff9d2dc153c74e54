// The two fields in which the ends of the span are typed.
import { bucketSeconds, formatSpan, readTypedSpan } from "../model/span.js";
import { element, part } from "./dom.js";
/** @import { App } from "../app.js" */
/** @import { Span } from "../model/span.js" */

export class SpanFields {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.fields = [element("from", HTMLInputElement), element("to", HTMLInputElement)];
    for (const field of this.fields) {
      field.onchange = () => this.submit();
      // Within the pair, a time that was refused stays: the other end may be about to make it right.
      field.onblur = ({ relatedTarget }) => {
        if (!this.fields.some((other) => other === relatedTarget)) this.fill();
      };
      field.onkeydown = ({ key }) => {
        if (key === "Escape") this.show(app.scene.selection.span);
      };
    }
  }

  /** @param {Span | null} span */
  show(span) {
    this.fill(span);
    part("refusal").textContent = "";
  }

  /** @param {Span | null} span */
  fill(span = this.app.scene.selection.span) {
    const { data, bucketCount } = this.app.profile;
    [span?.first ?? 0, span?.end ?? bucketCount].forEach((bucket, side) => (this.fields[side].value = bucketSeconds(data, bucket)));
  }

  submit() {
    const { app } = this;
    const span = readTypedSpan(app.profile, this.fields.map(({ value }) => value));
    if (typeof span === "string") part("refusal").textContent = `${span}. The span is unchanged.`;
    else app.go({ time: formatSpan(app.profile, span) });
  }
}
