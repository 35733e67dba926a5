//! Local models that Outrigger can install, and the installs under way.

use serde::{Deserialize, Serialize};

use crate::provider::{ModelName, Provider};

/// A local model that is offered by name.
#[derive(Clone, Copy, Debug)]
pub struct Offer {
    pub provider: Provider,
    pub id: &'static str,
    pub label: &'static str,
    /// The download, and what it takes to run.
    pub needs: &'static str,
    pub billions_of_parameters: f32,
    /// It is too large for WebAssembly's memory, so it cannot fall back to the CPU.
    pub needs_gpu: bool,
}

const fn offer(
    provider: Provider,
    id: &'static str,
    label: &'static str,
    needs: &'static str,
    billions_of_parameters: f32,
) -> Offer {
    Offer { provider, id, label, needs, billions_of_parameters, needs_gpu: false }
}

/// Each provider's first is the one for an ordinary laptop.
pub const OFFERS: [Offer; 7] = [
    Offer {
        needs_gpu: true,
        ..offer(
            Provider::Transformers,
            "onnx-community/Qwen3-4B-Instruct-2507-ONNX",
            "Qwen3 4B Instruct",
            "About 3 GB, needs WebGPU",
            4.0,
        )
    },
    offer(
        Provider::Transformers,
        "onnx-community/Qwen3-0.6B-ONNX",
        "Qwen3 0.6B",
        "Under 1 GB, slow without WebGPU",
        0.6,
    ),
    offer(
        Provider::WebLlm,
        "Qwen3-4B-q4f16_1-MLC",
        "Qwen3 4B",
        "About 2.5 GB, needs WebGPU and a custom build",
        4.0,
    ),
    offer(Provider::Chrome, "built-in", "Gemini Nano", "Chrome only, with 22 GB of free disk", 3.0),
    offer(Provider::Ollama, "qwen3.5:4b", "Qwen3.5 4B", "About 3.5 GB", 4.0),
    offer(Provider::Ollama, "qwen3.5:9b", "Qwen3.5 9B", "About 6.5 GB, for 16 GB of memory", 9.0),
    offer(Provider::Ollama, "gpt-oss:20b", "gpt-oss 20B", "About 14 GB, for 24 GB of memory", 21.0),
];

pub fn offer_of(model: &ModelName) -> Option<Offer> {
    OFFERS.into_iter().find(|offer| offer.provider == model.provider && offer.id == model.id)
}

/// What a model of this size can be trusted with.
pub fn trusted_with(billions_of_parameters: f32) -> &'static str {
    match billions_of_parameters {
        ..1.5 => "One plain step at a time. It is often wrong, so check each one.",
        ..5.0 => "Short forms and questions about one page. Check its work.",
        ..15.0 => "Forms and jobs of a few pages. It may lose its way in long ones.",
        _ => "Jobs of several pages. Check long or costly ones.",
    }
}

/// An install that has not finished.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Install {
    pub model: ModelName,
    pub completed_bytes: u64,
    /// 0 until it is known.
    pub total_bytes: u64,
    pub stage: Stage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum Stage {
    Running {
        status: String,
    },
    /// Cancelled or interrupted. What was downloaded is kept.
    Stopped,
    Failed {
        reason: String,
    },
}

/// Changes arrive as `Event::Installs`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Request {
    /// Replies `Vec<Install>`.
    List,
    /// Starts or resumes an install.
    Install {
        model: ModelName,
    },
    Cancel {
        model: ModelName,
    },
    /// Removes a model, or forgets an unfinished install.
    Remove {
        model: ModelName,
    },
}
