/**
 * What the review API sends.
 * @import { Boundary, Point } from "../editor/overlay/types.js"
 *
 * @typedef {{ id: number, name: string }} Person
 *
 * @typedef {object} Change A part of the disc that is not approved yet.
 * @property {string} key
 * @property {string} label
 * @property {boolean} removed
 * @property {Person} maker
 * @property {boolean} by_model
 * @property {Person[]} accepted_by
 * @property {Person[]} rejected_by
 * @property {boolean} settled
 * @property {boolean} may_judge
 * @property {"accepted" | "rejected" | null} own_verdict
 *
 * @typedef {object} Difference A part that is not as it was in an earlier revision.
 * @property {string} key
 * @property {"added" | "changed" | "removed"} kind
 * @property {string} label
 * @property {string | null} earlier_label
 * @property {Boundary | null} earlier_boundary
 * @property {Point | null} farthest_xy
 *
 * @typedef {object} Status
 * @property {"draft" | "submitted" | "changes_requested" | "approved"} state
 * @property {number | null} revision
 * @property {{ approved_by: string[] } | null} sign_off
 * @property {Person[]} waiting_for
 * @property {{ user: Person | null, action: string, note: string } | null} last_word
 * @property {boolean} alone
 * @property {boolean} may_submit
 * @property {boolean} may_withdraw
 * @property {boolean} may_judge
 * @property {{ stage: string, may_hand_in: boolean, may_merge: boolean } | null} blind
 * @property {Change[]} changes
 * @property {{ revision: number, label: string }[]} rounds
 * @property {number | null} usual_round
 * @property {number | null} next_in_queue A disc's id.
 *
 * @typedef {{ id: number, author: string, text: string, created_at: string }} Reply
 * @typedef {Reply & { place_xy: Point | null, ring_id: string, resolved_by: string | null, replies: Reply[] }} Thread
 */
export {};
